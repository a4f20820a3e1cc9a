// The weights of the site's search. Of pages that match equally well, the guides that most readers want come first.
const HEAD_STARTS = { scoring: 3, seeing: 2, tutorial: 2, api: -3 };

var Scorer = {
  score: ([page, , , , score]) => score + (HEAD_STARTS[page] ?? 0),
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: {},
  objPrioDefault: 0,
};
