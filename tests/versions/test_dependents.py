"""Which of the sentences that stay are looked at again when others go."""

from agents.revising.dependents import find_withdrawal
from models.report import Block, Citation, Sentence


def fact(text):
    cited = Citation(source_id="s", passage_id=text, quote=text)
    return Sentence(id=text, text=text, verdict="supported", citations=[cited])


def section(name, *sentences):
    heading = Block(kind="heading", sentences=[Sentence(id=name, text=name)])
    return [heading, Block(kind="paragraph", sentences=sentences)]


def test_a_subject_that_went_is_followed_and_a_chance_word_is_not_judged_again():
    ferries = section(
        "Ferries", fact("Ferries leave the harbour hourly."), fact("Ferries carry 40 cars.")
    )
    mention = fact("The council funds roads, schools, clinics and ferries.")
    resting = Sentence(id="resting", text="So book the ferries well before you travel.")
    chance = Sentence(id="chance", text="Walk along the harbour wall at sunset.")
    rest = [*section("Town", mention), *section("Advice", resting, chance)]

    found = find_withdrawal([*ferries, *rest], rest)
    assert found.dependents == [mention, resting, chance]
    assert found.close == [resting]
