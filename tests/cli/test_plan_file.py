from concurrent.futures import ThreadPoolExecutor

from models.events import Todo
from store.plan_file import PLAN_FILE, update_plan_file
from tests.cli.conftest import read_plan_file


def test_an_update_may_carry_only_a_status():
    update_plan_file([Todo(id="a", content="Größe"), Todo(id="b", content="高度")], "Measure it")
    update_plan_file([Todo(id="a", status="completed")])
    plan = read_plan_file()
    assert list(plan) == ["explanation", "updated_at", "todos"]
    assert plan["explanation"] == "Measure it"
    assert plan["todos"] == [
        {"id": "a", "status": "completed", "content": "Größe"},
        {"id": "b", "status": "pending", "content": "高度"},
    ]


def test_a_fresh_plan_forgets_the_last():
    update_plan_file([Todo(id="old")], "Old")
    update_plan_file([], fresh=True)
    assert (read_plan_file()["explanation"], read_plan_file()["todos"]) == ("", [])


def test_a_broken_file_is_started_again():
    PLAN_FILE.write_text('{"todos": [', encoding="utf-8")
    update_plan_file([Todo(id="a")])
    assert [todo["id"] for todo in read_plan_file()["todos"]] == ["a"]


def test_updates_at_once_lose_nothing():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(update_plan_file, ([Todo(id=str(n))] for n in range(16))))
    assert len(read_plan_file()["todos"]) == 16
