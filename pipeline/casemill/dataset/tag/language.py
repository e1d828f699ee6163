"""The language of a request, from its script and its commonest words.

No trained model takes part, so a library's next release cannot move a released case to another slice.
"""

import polars as pl

from casemill.scrub.surrogates import SURROGATE

SAMPLE_CHARACTERS = 400

# The first script with enough letters wins: its letters, and how many letters of which other kind one of them
# outweighs. Product names and codes are Latin in any language.
_LATIN = "[a-z]"
_SCRIPTS = {
    "ja": (r"[\p{Hiragana}\p{Katakana}]", 8, r"[a-z\p{Han}]"),
    "ko": (r"\p{Hangul}", 6, _LATIN),
    "zh": (r"\p{Han}", 6, _LATIN),
    "uk": ("[іїєґ]", 20, _LATIN),
    "ru": (r"\p{Cyrillic}", 2, _LATIN),
    "fa": ("[پچژگکی]", 20, _LATIN),
    "ar": (r"\p{Arabic}", 2, _LATIN),
    "he": (r"\p{Hebrew}", 2, _LATIN),
    "el": (r"\p{Greek}", 2, _LATIN),
    "hi": (r"\p{Devanagari}", 2, _LATIN),
    "bn": (r"\p{Bengali}", 2, _LATIN),
    "ta": (r"\p{Tamil}", 2, _LATIN),
    "te": (r"\p{Telugu}", 2, _LATIN),
    "th": (r"\p{Thai}", 2, _LATIN),
}
# Each of a language's telling letters and common words is a vote. A tie goes to the one listed first.
_SIGNS = {
    "en": (
        "",
        "the and is are of to my you i it that this what how for with can do does have has in on a me please not was "
        "be he she if at an no so as am each per by from will they there want need get help much many his her about "
        "just tell when where why",
    ),
    "de": (
        "äöüß",
        "der die das und ist ich nicht ein eine einen einem einer mit für wie viele mein meine von zu den dem sie er "
        "bitte auf wo kann hat im in habe sind wird aus bei nach jeden mir wir was",
    ),
    "es": (
        "ñ¿¡áíóúé",
        "el la los las y es que de en un una por para mi con del se su quiero hola gracias puedo tiene al a no me le "
        "cada necesito como pero muy tengo",
    ),
    "fr": (
        "éèêàçùîô",
        "le la les et est je des du un une pour que qui pas mon ma mes vous de il elle combien dans avec au en ce "
        "bonjour merci veux a se par sur chaque son ses j'ai plus deux sont ont aux comment d'un d'une c'est",
    ),
    "pt": (
        "ãõçáéêíóú",
        "o os e é que de em um uma para com meu minha da dos das quero onde obrigado posso por a as do no na se como",
    ),
    "it": (
        "àèìòù",
        "il lo la gli e che di un una per con non mio mia della sono voglio vorrei dove ciao grazie posso del a i le",
    ),
    "nl": ("", "de het een en ik niet van mijn voor met dat wat hoe zijn op wil kan waar graag je is in"),
    "sv": ("åäö", "och är jag inte att en ett på för med min mitt det som hur vad vill kan"),
    "pl": ("ąęłżźśćń", "nie jest się na że jak czy mój moje chcę proszę gdzie jestem mogę dla"),
    "tr": ("ığşçöü", "bir ve bu için ile değil nasıl ben benim istiyorum lütfen nerede mi mı"),
    "id": ("", "yang dan saya tidak untuk dengan ini itu apa bagaimana ingin bisa di ke dari"),
    "vi": ("đơưăạảấầậếềệịọốộớờợụủứ", "tôi và là của không có một cho này được muốn bạn với"),
}


def languages(texts: pl.Series) -> pl.Series:
    """An ISO 639-1 code for each text, or null. Plain Latin letters with no telling word count as English."""
    samples = (
        texts.str.slice(0, SAMPLE_CHARACTERS)
        .str.replace_all(SURROGATE, " ")
        .str.to_lowercase()
        .to_frame("text")
        .with_row_index()
    )
    text = pl.col("text")
    by_script = _by_script(samples.filter(text.str.contains(r"[\p{L}&&\P{Latin}]")))
    latin = samples.join(by_script, on="index", how="anti")
    plain = latin.filter(text.str.contains("[a-z]{2}"), ~text.str.contains(r"[\p{Latin}&&[^a-z]]"))
    found = pl.concat([by_script, _by_votes(latin), plain.select("index", language=pl.lit("en"))])
    return samples.join(found.unique("index", keep="first"), on="index", how="left", maintain_order="left")["language"]


def _by_script(samples: pl.DataFrame) -> pl.DataFrame:
    count = pl.col("text").str.count_matches
    choices = [
        pl.when(count(letter) * weight > count(others)).then(pl.lit(code))
        for code, (letter, weight, others) in _SCRIPTS.items()
        if samples["text"].str.contains(letter).any()
    ]
    return samples.select("index", language=pl.coalesce(*choices, pl.lit(None, pl.String))).drop_nulls()


def _by_votes(samples: pl.DataFrame) -> pl.DataFrame:
    signs = pl.DataFrame(
        [
            (sign, code)
            for code, (letters, words) in _SIGNS.items()
            for sign in (*letters, *(f" {word} " for word in words.split()))
        ],
        schema={"sign": pl.String, "language": pl.Enum(list(_SIGNS))},
        orient="row",
    )
    spaced = " " + pl.col("text").str.replace_many(list("\n,.?!"), [" "]) + " "
    seen = samples.select("index", sign=spaced.str.extract_many(signs["sign"].unique().to_list(), overlapping=True))
    # A sign votes once, so that one foreign name, however often it comes, decides nothing.
    votes = seen.explode("sign").unique().join(signs, on="sign").group_by("index", "language").len()
    winners = votes.sort("len", "language", descending=[True, False]).unique("index", keep="first")
    return winners.select("index", pl.col("language").cast(pl.String))
