"""What raters are asked: a class for each type of question, and the rubric that lists them."""
