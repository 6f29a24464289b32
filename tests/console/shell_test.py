"""What all pages share: the login, rights, themes and the keyboard."""

from playwright.sync_api import expect
from support.identity import User, refusal
from support.server import Server


def background(console):
    return console.page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_logging_in_and_out(console):
    ann = User(console.lake, "ann", admin=True)
    console.go("overview")
    expect(console.role("textbox", "User")).to_be_focused()
    console.settle("login")
    console.log_in("ann", "wrong")
    expect(console.page.get_by_role("alert")).to_be_visible()
    console.log_in("ann", ann.secret)
    console.sees("Logged in as ann")
    console.page.reload()
    console.sees("No tables yet")
    token = console.page.evaluate("sessionStorage.getItem('bergy.token')")
    console.click("button", "Log out")
    console.sees("Log in to Bergy")
    assert "token" in refusal(console.server, {"Authorization": f"Bearer {token}"})


def test_a_login_that_ends_leads_back_to_the_form(console):
    User(console.lake, "root", admin=True)
    ann = User(console.lake, "ann")
    console.go("overview")
    console.click("button", "Use an access token")
    console.page.get_by_label("Access token").fill(ann.token)
    console.click("button", "Log in")
    console.sees("No tables yet")
    console.lake.sql("DROP USER ann")
    console.click("link", "Tables")
    console.sees("Your login has ended")


def test_a_user_sees_only_what_is_granted(console):
    ann = User(console.lake, "ann")
    console.lake.sql("""
        CREATE TABLE secret AS SELECT 1 AS x;
        CREATE TABLE staff AS SELECT 'a@example.com' AS email;
        ALTER TABLE staff ALTER COLUMN email SET MASK ('***');
        GRANT SELECT ON TABLE staff TO ann""")
    console.go("table")
    console.log_in("ann", ann.secret)
    assert [row[0] for row in console.rows("Tables")] == ["default.staff"]
    console.click("link", "default.staff")
    assert console.rows("Rows") == [["***"]]
    console.click("tab", "Files")
    console.sees("You do not have access to this")
    console.click("link", "Overview")
    console.sees("There is no table here whose files you may see")
    console.settle("overview-restricted")


def test_the_theme_follows_the_system_until_one_is_chosen(demo):
    demo.go("overview")
    expect(demo.role("button", "Use dark theme")).to_be_visible()
    light = background(demo)
    demo.page.emulate_media(color_scheme="dark")
    expect(demo.role("button", "Use light theme")).to_be_visible()
    assert background(demo) != light
    expect(demo.stat("Health")).to_have_text("Untidy")
    demo.settle("overview-dark")
    demo.click("button", "Use light theme")
    demo.page.reload()
    expect(demo.role("button", "Use dark theme")).to_be_visible()
    assert background(demo) == light


def tab_to(console, target):
    expect(target).to_be_visible()
    for _ in range(40):
        console.page.keyboard.press("Tab")
        if target.evaluate("element => element.matches(':focus')"):
            return
    raise AssertionError(f"Tab never reached {target}")


def test_the_keyboard_alone_reaches_a_schema_and_runs_a_query(demo):
    keyboard = demo.page.keyboard
    demo.go("overview")
    for name in "Tables", "shop.prices":
        tab_to(demo, demo.role("link", name))
        keyboard.press("Enter")
    tab_to(demo, demo.role("tab", "Preview"))
    keyboard.press("ArrowRight")
    assert [row[0] for row in demo.rows("Columns")] == ["item", "price"]
    tab_to(demo, demo.role("link", "SQL"))
    keyboard.press("Enter")
    expect(demo.role("textbox", "Statement")).to_be_focused()
    keyboard.type("SELECT 42")
    tab_to(demo, demo.role("button", "Run"))
    keyboard.press("Enter")
    assert demo.rows("Result") == [["42"]]


def test_a_server_that_is_gone_is_reported(lake, open_console):
    with Server(lake) as server:
        console = open_console(server)
        console.go("overview")
        console.sees("No tables yet")
    console.click("link", "Tables")
    expect(console.page.get_by_role("alert")).to_contain_text("the server cannot be reached")
    expect(console.role("button", "Try again")).to_be_visible()
