import pytest
from tests.scrub.scrubbing import assistant, contents, result, user

pytestmark = pytest.mark.usefixtures("without_tagger")

MIA = {"first_name": "Mia", "last_name": "Li"}


def after(known, text):
    return contents(result(known), assistant(text))[1]


@pytest.mark.parametrize(
    ("known", "text", "expected"),
    [
        (MIA, "ok, Mia's seat", "ok, Anonalpha's seat"),
        (MIA, "PAX: MIA LI", "PAX: ANONALPHA ANONBETA"),
        (MIA, "LI/MIA", "ANONBETA/ANONALPHA"),
        (MIA, "id mia_li_3668", "id anonalpha_anonbeta_3668"),
        (MIA, "see MiaLi.pdf", "see AnonalphaAnonbeta.pdf"),
        (MIA, "Ｍｉａ的票", "Anonalpha的票"),
        ({"last_name": "Müller"}, "for MULLER", "for ANONALPHA"),
        ({"姓名": "王晓彤"}, "王女士，晓彤是您吗", "某甲女士，某乙是您吗"),
        ({"phone": "+86 139 1234 5678"}, "打１３９１２３４５６７８", "打14995550101"),
        ({"phone": "4152223333"}, "on (415) 222-3333", "on (499) 555-0101"),
        ({"dob": "1990-04-05"}, "April 5th, 1990", "January 2, 1900"),
        ({"dob": "1990-04-05"}, "05/04/1990 or 1990年4月5日", "02/01/1900 or 1900年1月2日"),
        ({"address1": "975 Sunset Drive"}, "to 975 SUNSET DR", "to 1 Anon Street"),
        ({"password": "tr0ub4dor"}, "try tr0ub4dor", "try anon_secret_1"),
        ({"log": "/Users/jdoe/app.py"}, "thanks, jdoe", "thanks, anon_user_1"),
        ({"email": "dana.whitlock@corp.io"}, "ask whitlock", "ask anonalpha"),
    ],
)
def test_a_value_is_known_again_in_another_spelling(known, text, expected):
    assert after(known, text) == expected


@pytest.mark.parametrize(
    ("known", "text"),
    [
        (MIA, "Flights from MIA to Miami, with a limit: <li>2 bags</li>"),
        ({"first_name": "May", "last_name": "Brown"}, "You may take the brown bag on May 20th."),
        ({"first_name": "Will"}, "Will you wait? It will help."),
        ({"姓名": "王晓彤"}, "去王府井"),
        ({"dob": "1990-04-05"}, "flying on 2024-04-05"),
        ({"items": [{"item_id": "4152223333"}]}, "I mean 4152223333"),
    ],
)
def test_what_only_looks_like_it_is_kept(known, text):
    assert after(known, text) == text


def test_numbers_follow_the_conversation_though_the_evidence_comes_later():
    said, _ = contents(user("zorbu, then quaxel"), result([{"first_name": "Quaxel"}, {"first_name": "Zorbu"}]))

    assert said == "anonalpha, then anonbeta"


def test_an_address_in_prose_ties_in_with_its_fields():
    fields = {"address1": "975 Sunset Drive", "address2": "Suite 217", "city": "Austin", "state": "TX", "zip": "78750"}

    said = after(fields, "Ship it to 975 Sunset Drive, Suite 217, Austin, TX 78750.")

    assert said == "Ship it to 1 Anon Street, Suite Anon2, Austin, TX 78750."


def test_a_surrogate_that_is_there_already_is_not_given_again():
    assert contents(user("Anonalpha, anon1@masked.example.com"), result({**MIA, "email": "m@example.com"})) == [
        "Anonalpha, anon1@masked.example.com",
        '{"first_name": "Anonbeta", "last_name": "Anongamma", "email": "anon2@masked.example.com"}',
    ]


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("What is your date of birth?", "It's April 5, 1990.", "It's January 2, 1900."),
        ("Your birth date, and when do you fly?", "5.4.1990, on 20.5.2031", "02.01.1900, on 20.5.2031"),
        ("May I have your full name?", "zorbu quaxel", "anonalpha anonbeta"),
        ("请提供验证码", "482913", "99900001"),
        ("Please enter your password.", "Tr0ub4dor&3", "anon_secret_1"),
        ("May I have your full name?", "no thanks", "no thanks"),
        ("When was it built?", "April 5, 1990", "April 5, 1990"),
    ],
)
def test_a_question_says_what_its_answer_is(question, answer, expected):
    assert contents(assistant(question), user(answer))[1] == expected
