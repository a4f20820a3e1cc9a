"""The suite: fixed tasks on which any learning algorithm can be trained and scored."""
