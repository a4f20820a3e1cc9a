// The weights of the site's search. Of pages that match equally well, those that most readers want come first.
const FIRST_PAGES = ["install", "scoring"], HEAD_START = 3;

var Scorer = {
  score: ([page, , , , score]) => score + (FIRST_PAGES.includes(page) ? HEAD_START : 0),
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: {},
  objPrioDefault: 0,
};
