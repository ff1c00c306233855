"""Which words find which, in texts at hand and in the file index alike."""

import pytest

from documents.options import ReadingOptions
from retrieval.file_index import FileIndex
from retrieval.ranking import rank

OTHERS = ["The ferry leaves at dawn and is never late.", "Bread is baked in the morning."]


@pytest.fixture(params=["texts", "files"])
def search(request, tmp_path):
    """The texts that a query finds, best first."""

    async def run(query, *texts):
        texts = [*OTHERS, *texts]
        if request.param == "texts":
            return [texts[at] for at in rank(query, texts)]
        for number, text in enumerate(texts):
            (tmp_path / f"{'z' * (number + 2)}.txt").write_text(text, encoding="utf-8")
        index = await FileIndex.open(
            [tmp_path], folder=None, options=ReadingOptions(), emit=lambda _: None
        )
        try:
            return [each.text for each in await index.search(query, 10)]
        finally:
            await index.aclose()

    return run


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("When did she die?", "He died in 1950."),
        ("Who wrote it?", "It was written by a monk."),
        ("Verträge", "Der Vertrag endet mit dem Jahr."),
        ("Wo sind die Häuser?", "Das Haus steht an der Küste."),
        ("Miete", "Der Mietvertrag läuft bis zum Sommer."),
        ("Versicherung", "Die Hausratversicherung ist nicht teuer."),
        ("Wie hoch ist die Lieferungsgebühr?", "Die Gebühr für eine Lieferung sinkt."),
        ("Wie ist der Preis?", "Preisliste"),
        ("termijn", "De opzegtermijn is een maand voor het personeel."),
        ("försäkring", "Det är en hemförsäkring som inte kostar något."),
        ("sopimus", "Vuokrasopimus on voimassa ja se ei pääty."),
        ("entregas", "La entrega se hace en el puerto."),
        ("livraisons", "La livraison est gratuite pour les membres."),
        ("umowa", "Nie ma umowy na ten rok, ale jest aneks."),
        ("sözleşme", "Bu sözleşmenin süresi bir yıl ve altı aydır."),
        ("satama ravintola", "Ravintolassa tanssitaan."),
        ("Bu hastane nerede?", "Hastanemizin yeri çok iyi ve sakin."),
        ("цена билета", "Билеты продаются по низким ценам."),
        ("συμβόλαιο", "Τα συμβόλαια λήγουν."),
        ("مدرسة", "يعمل بالمدرسة منذ سنة."),
        ("أين المكتبة؟", "ولمكتبة الحي باب واحد."),
        ("ספרייה", "הוא עובד בספרייה."),
        ("מתי בחוזה?", "החוזה נחתם אתמול."),
        ("계약은", "계약을 갱신했다."),
        ("집", "집은 언덕에 있다."),
        ("विद्यालयों", "विद्यालय बंद है।"),
        ("Grey Petrels", "Das Boot heißt Grey Petrels und liegt im Hafen."),
        ("CO2", "It gives off CO₂."),
        ("email", "Send an e-mail."),
        ("e-mail", "Send an email."),
        ("TechMart", "TECHMART sells it."),
        ("eau", "Il boit de l'eau et du vin."),
        ("10^5", "It lasts 10⁵ cycles."),
        ("1987", "عام ١٩٨٧"),
    ],
)
async def test_another_form_of_a_word_is_found(search, query, text):
    assert await search(query, text) == [text]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("105", "It lasts 10⁵ cycles."),
        ("rent", "They are different."),
        ("plane", "It is a plan."),
        ("Wer hat die Brücke gebaut?", "Die Katze ist müde und satt."),
        ("Can I have a look?", "Block A is in phase I."),
    ],
)
async def test_another_word_is_not(search, query, text):
    assert await search(query, text) == []


@pytest.mark.parametrize(
    ("query", "wrong", "right"),
    [
        ("ZR2210", "ZR-9 fits 2210 cars.", "Part ZR-2210 is rather long."),
        ("ZR-2210", "ZR-9 fits 2210 cars.", "Part ZR2210 is rather long."),
        ("ZR-2210-A", "ZR-2210-C is short.", "Part ZR-2210-A is rather long."),
        ("Is Block A open?", "Block B is open.", "The doors of Block A are open today."),
        ("vitamin a", "Vitamin C is a help.", "Carrots hold much vitamin A and water."),
        ("the Phase I trial", "The Phase II trial.", "The Phase I trial ended early."),
        ('"red kite"', "A kite, red.", "We saw a red kite over the hill."),
    ],
)
async def test_the_very_name_comes_before_its_likes(search, query, wrong, right):
    assert (await search(query, wrong, right))[0] == right


async def test_several_queries_are_searched_as_one(search):
    both = "An otter was seen beside the old weir last night."
    assert (await search(["otter", "weir"], "An otter.", "A weir.", both))[0] == both
