def test_a_command_collects_garbage_but_never_walks_what_it_imported(site):
    code = "import gc; print(gc.isenabled(), gc.get_freeze_count() > len(gc.get_objects()))"
    assert site.run("shell", "-v0", "-c", code).split() == ["True", "True"]
