"""`vesseltrace review`: the server behind the page on which a person corrects a study."""
