"""The design step with scripts."""

from playwright.sync_api import expect

from groundhog_common import limits
from tests.browser.test_whole_path import accessible
from tests.support.browsing import follow
from tests.support.studies import outputs_csv


def test_a_file_of_one_system_becomes_a_study_with_a_question_of_ones_own(server, page):
    server.sign_in(page)
    page.goto(f"{server.url}/new-study/")
    file = {"name": "solo.csv", "mimeType": "text/csv", "buffer": outputs_csv(3, ("solo",)).encode()}
    page.get_by_label("Outputs files").set_input_files(file)
    follow(page.get_by_role("button", name="Preview"))
    page.get_by_role("button", name="Use USR").click()
    expect(page.locator("#summary")).to_contain_text("3 tasks of 3 possible")

    page.get_by_role("button", name="Add a question").click()
    question = page.locator("#editor details[open]")
    expect(question.get_by_label("Type")).to_be_focused()
    question.get_by_label("Type").select_option("Tick boxes")
    expect(question.get_by_label("Lowest point")).to_be_hidden()
    question.get_by_label("Options").fill("Rude\nOff topic")
    question.get_by_label("Short name").fill("Faults")
    page.keyboard.press("Enter")  # which must not open the study
    expect(page.locator("#first-task")).to_contain_text("Faults")
    expect(page.locator("#first-task")).to_contain_text("Off topic")
    accessible(page)

    page.get_by_role("button", name="Arena").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#editor")).to_contain_text("Faults")
    follow(page.get_by_role("button", name="Open the study"))
    page.get_by_label("Names").wait_for()
    assert server.api("GET", "studies/solo/rubric/").json()["questions"][-1]["options"] == ["Rude", "Off topic"]


def test_a_rubric_file_over_the_limit_gets_the_message(server, page, tmp_path):
    server.sign_in(page)
    page.goto(f"{server.url}/new-study/")
    file = {"name": "o.csv", "mimeType": "text/csv", "buffer": outputs_csv(3).encode()}
    page.get_by_label("Outputs files").set_input_files(file)
    follow(page.get_by_role("button", name="Preview"))
    with (tmp_path / "rubric.json").open("wb") as large:
        large.truncate(limits.FILE_BYTES + 1)
    with page.expect_event("dialog") as alert:
        page.get_by_label("Load a rubric file").set_input_files(large.name)
    message = alert.value.message
    alert.value.accept()
    assert message == "Uploads may have 200 MB."
