"""Steps in a browser that any page needs."""


def follow(control):
    """Clicks a link or a button that loads a page. A plain click returns before that page's scripts have run."""
    with control.page.expect_event("load"):
        control.click()
