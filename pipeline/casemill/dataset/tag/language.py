"""The language of a request, from its script and its commonest words.

No trained model takes part, so a library's next release cannot move a released case to another slice.
"""

import polars as pl

from casemill.scrub.surrogates import SURROGATE

SAMPLE_CHARACTERS = 400

# The first script with enough letters wins. The number is how many Latin letters one of its own outweighs, since
# product names and codes are Latin in any language.
_SCRIPTS = {
    "ja": (r"[\p{Hiragana}\p{Katakana}]", 20),
    "ko": (r"\p{Hangul}", 6),
    "zh": (r"\p{Han}", 6),
    "uk": ("[іїєґ]", 20),
    "ru": (r"\p{Cyrillic}", 2),
    "fa": ("[پچژگکی]", 20),
    "ar": (r"\p{Arabic}", 2),
    "he": (r"\p{Hebrew}", 2),
    "el": (r"\p{Greek}", 2),
    "hi": (r"\p{Devanagari}", 2),
    "bn": (r"\p{Bengali}", 2),
    "ta": (r"\p{Tamil}", 2),
    "te": (r"\p{Telugu}", 2),
    "th": (r"\p{Thai}", 2),
}
# A tie goes to the language listed first.
_WORDS = {
    "en": "the and is are of to my you i it that this what how for with can do does have has in on a me please "
    "not was be he she if at an no so as am",
    "de": "der die das und ist ich nicht ein eine einen mit für wie viele mein meine von zu den dem sie er bitte "
    "auf wo kann möchte hat im",
    "fr": "le la les et est je des du un une pour que qui pas mon ma mes vous de il elle combien dans avec au en "
    "ce où bonjour merci veux",
    "es": "el la los las y es que de en un una por para mi con cuántos cuánto cómo del se su quiero está dónde "
    "hola gracias puedo tiene al",
    "pt": "o os e é que de em um uma para com não meu minha da dos das quero você está onde olá obrigado posso por",
    "it": "il lo la gli e è che di un una per con non mio mia della sono voglio vorrei dove ciao grazie posso del",
    "nl": "de het een en ik niet van mijn voor met dat wat hoe zijn op wil kan waar graag je",
    "sv": "och är jag inte att en ett på för med min mitt det som hur vad vill kan",
    "pl": "nie jest się na że jak czy mój moje chcę proszę gdzie jestem mogę dla",
    "tr": "bir ve bu için ile değil nasıl ben benim istiyorum lütfen nerede mi mı",
    "id": "yang dan saya tidak untuk dengan ini itu apa bagaimana ingin bisa di ke dari",
    "vi": "tôi và là của không có một cho này được muốn bạn với",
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
    found = pl.concat([by_script, _by_words(latin), plain.select("index", language=pl.lit("en"))])
    return samples.join(found.unique("index", keep="first"), on="index", how="left", maintain_order="left")["language"]


def _by_script(samples: pl.DataFrame) -> pl.DataFrame:
    text = pl.col("text")
    present = {code: script for code, script in _SCRIPTS.items() if samples["text"].str.contains(script[0]).any()}
    choices = [
        pl.when(text.str.count_matches(letter) * weight > pl.col("latin")).then(pl.lit(code))
        for code, (letter, weight) in present.items()
    ]
    counted = samples.with_columns(latin=text.str.count_matches("[a-z]"))
    return counted.select("index", language=pl.coalesce(*choices, pl.lit(None, pl.String))).drop_nulls()


def _by_words(samples: pl.DataFrame) -> pl.DataFrame:
    lexicon = pl.DataFrame(
        [(f" {word} ", code) for code, words in _WORDS.items() for word in words.split()],
        schema={"word": pl.String, "language": pl.Enum(list(_WORDS))},
        orient="row",
    )
    spaced = " " + pl.col("text").str.replace_many(list("\n,.?!¿¡"), [" "]) + " "
    words = samples.select("index", word=spaced.str.extract_many(lexicon["word"].unique().to_list(), overlapping=True))
    votes = words.explode("word").join(lexicon, on="word").group_by("index", "language").len()
    winners = votes.sort("len", "language", descending=[True, False]).unique("index", keep="first")
    return winners.select("index", pl.col("language").cast(pl.String))
