from datetime import date
from email.message import EmailMessage

import pytest

from models.errors import UnreadableError
from tests.documents.samples import pdf, read, texts, xlsx

SEPARATOR = b"From zoe@example.org Fri Mar  2 09:00:00 2040\n"


def message(body="See attached.", subject="Café order", **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Zoë Hall <zoe@example.org>", subject
    mail["Date"] = "Fri, 02 Mar 2040 09:00:00 +0100"
    mail.set_content(body, **options)
    return mail


def attach(mail, name, data):
    mail.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)


def bodies(document):
    return [(p.place, p.text) for p in document.passages if not p.text.startswith("From: ")]


@pytest.mark.parametrize(
    "options", [{"cte": "quoted-printable"}, {"cte": "base64", "charset": "iso-8859-15"}]
)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_message_is_decoded_and_knows_its_sender_date_and_subject(options, line_end):
    data = bytes(message("It costs €90.", **options)).replace(b"\n", line_end)
    document = read(data, "a.eml")
    source = document.source
    assert (source.title, source.published) == ("Café order", date(2040, 3, 2))
    assert source.author == "Zoë Hall <zoe@example.org>"
    assert texts(document)[0].startswith("From: Zoë Hall")
    assert (bodies(document), document.unread) == ([(None, "It costs €90.")], [])


def test_an_earlier_message_is_quoted_without_its_marks():
    reply = (
        "No, ten.\n\nBo wrote:\n> The price of each crate that we sent you is\n> nine pounds.\n>"
    )
    assert bodies(read(bytes(message(reply)), "a.eml")) == [
        (None, "No, ten.\n\nBo wrote:\n\nThe price of each crate that we sent you is nine pounds.")
    ]


def test_headers_in_plain_utf_8():
    document = read("From: Zoë <z@example.org>\nSubject: Grüße\n\nHello there.", "a.eml")
    assert (document.source.title, document.source.author) == ("Grüße", "Zoë <z@example.org>")


@pytest.mark.parametrize(
    ("plain", "html", "text"),
    [
        ("Come on Monday.", "<p>Come on <b>Monday</b>.</p>", "Come on Monday."),
        ("Come on Sunday Monday.", "<p>Come on <s>Sunday</s> Monday.</p>", "Come on Monday."),
        (" ", "<div>Yes.</div>", "Yes."),
    ],
)
def test_one_version_of_the_text_is_read(plain, html, text):
    mail = message(plain)
    mail.add_alternative(html, subtype="html")
    assert bodies(read(bytes(mail), "a.eml")) == [(None, text)]


def test_attachments_are_read_in_their_formats_and_a_bad_one_costs_only_itself():
    mail = message()
    attach(mail, "broken.docx", b"PK\x03\x04")
    attach(mail, "Maße.xlsx", xlsx(Sizes=[["part", "mm"], ["leg", 70]]))
    attach(mail, "terms.pdf", pdf(["Payment is due in ten days."]))
    mail.add_attachment(message("The first offer."))
    document = read(bytes(mail), "a.eml")
    assert bodies(document) == [
        (None, "See attached."),
        ("attachment Maße.xlsx, sheet Sizes", "part | mm\nleg | 70"),
        ("attachment terms.pdf", "Payment is due in ten days."),
        ("attached message from Zoë Hall on 2040-03-02", "The first offer."),
    ]
    assert [p.page for p in document.passages if p.page] == [1]
    assert [line.split(": ")[:2] for line in document.unread] == [
        ["attachment broken.docx", "corrupt"]
    ]


def test_a_mailbox_names_each_message_and_gives_each_reason_once():
    mails = [message("Yes.\n\n>From May on.", "First"), message("No.\n\nFrom June on.", "Second")]
    for mail in mails:
        attach(mail, "a.bin", bytes(9))
    document = read(b"".join(SEPARATOR + bytes(mail) + b"\n" for mail in mails), "a.mbox")
    assert bodies(document) == [
        ("message 1 from Zoë Hall on 2040-03-02", "Yes.\n\nFrom May on."),
        ("message 2 from Zoë Hall on 2040-03-02", "No.\n\nFrom June on."),
    ]
    assert {p.heading for p in document.passages} == {"First", "Second"}
    [line] = document.unread
    assert "attachment a.bin and 1 more: not a format" in line


def test_a_damaged_message_costs_only_itself():
    damaged = b"Content-Type: multipart/mixed; boundary*=a\0b''x\n\nWords.\n\n"
    document = read(SEPARATOR + damaged + SEPARATOR + bytes(message("Sound.")), "a.mbox")
    assert [text for _, text in bodies(document)] == ["Sound."]
    assert document.unread == ["message 1: corrupt: not a valid mail file"]


def test_credentials_in_an_attachment_are_not_read():
    mail = message()
    attach(mail, "settings.json", b'{"password": "open sesame"}')
    document = read(bytes(mail), "a.eml")
    assert "sesame" not in " ".join(texts(document))
    assert document.unread[0].startswith("attachment settings.json")


@pytest.mark.parametrize(
    ("data", "reason"),
    [("just words", "no headers"), ("Content-Type: message/rfc822\n\n" * 3000, "too deeply")],
    ids=["words", "deep"],
)
def test_refusals(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(data, "a.eml")


@pytest.mark.parametrize(("name", "start"), [("Inbox", SEPARATOR), ("1700.M1P2.host:2,S", b"")])
def test_mail_is_known_without_an_extension(name, start):
    data = start + bytes(message("It costs €90.", cte="base64"))
    assert texts(read(data, name))[-1] == "It costs €90."


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("windows-874", "cp874", "ราคาสามร้อยบาท"),
        ("iso-8859-8-i", "iso8859_8", "המחיר עשרה שקלים"),
        ("ks_c_5601-1987", "cp949", "똠방각하의 가격"),
        ("iso-8859-9", "cp1254", "Fiyatı 90 €"),
    ],
)
def test_encodings_as_mail_programs_label_them(label, encoding, text):
    data = f"Subject: a\nContent-Type: text/plain; charset={label}\n\n{text}".encode(encoding)
    document = read(data, "a.eml")
    assert (texts(document)[-1], document.unread) == (text, [])


@pytest.mark.parametrize(
    ("delsp", "body"),
    [
        ("no", "The crane comes on \nThursday.\n\n> Is it \n> Monday?"),
        ("yes", "The crane comes on  \nThurs \nday.\n\n> Is it  \n> Monday?"),
    ],
)
def test_flowed_lines_are_joined(delsp, body):
    head = f"Content-Type: text/plain; format=flowed; delsp={delsp}"
    document = read(f"{head}\n\n{body}", "a.eml")
    assert texts(document)[-1] == "The crane comes on Thursday.\n\nIs it Monday?"
