def test_a_command_collects_garbage_but_never_walks_what_it_imported(site):
    code = "import gc; print(gc.isenabled(), gc.get_freeze_count() > len(gc.get_objects()))"
    assert site.run("shell", "-v0", "-c", code).split() == ["True", "True"]


def test_a_database_address_that_cannot_be_parsed_gets_a_message(site):
    site.env["DATABASE_URL"] = "postgresql://user:pass/word@127.0.0.1/db"
    assert site.attempt("study", "list").stderr.startswith("DATABASE_URL is not a valid address.")
