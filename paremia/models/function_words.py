"""The words that neither begin nor end a collocation, and that lend an expression no sememes."""

from collections.abc import Sequence

import numpy as np

from paremia.models.word_model import WordModel

PARTICLES = {"en": frozenset({"up", "down", "out", "off", "away"})}
"""Function words that may still end a pair, as in `give up`."""

_LISTS = {
    "en": """a an the this that these those some any each every all both such no not nor neither either and or but if
        as so than then when where while whether because though although yet also even only too very there here how why
        what which who whom whose whoever whoso whosoever whatever i me my you your he him his she her it its we us our
        they them their one oneself himself herself itself themselves yourself myself thou thee thy thine thyself ye
        be am is are was were been have has had hath hast do does did doth dost shall shalt should will wilt would can
        could may might must let of to in into on upon at by for from with without within about against among between
        through before after over under until till unto up down out off away more most much o s t""",
    "fr": """le la les un une des du de au aux ce cet cette ces ceci cela ça celui celle ceux celles mon ma mes ton ta
        tes son sa ses notre nos votre vos leur leurs je me moi tu te toi il elle on se soi lui nous vous ils elles eux
        y en qui que quoi dont où quel quelle quand comme si et ou mais donc ni car ne pas point plus très trop aussi
        tout toute tous toutes chaque être est sont était sera soit avoir a ont avait aura ai as à dans par pour sur
        sous avec sans chez vers entre contre avant après parce lorsque puisque jusque quiconque même t là""",
    "es": """el la lo los las un una uno unos unas al del este esta esto estos estas ese esa eso esos esas aquel
        aquella mi mis tu tus su sus nuestro nuestra yo me mí tú te ti él ella ello se sí le les nos os ellos ellas que
        qué quien quién quienes cual cuál cuyo cuando donde como cómo si y e o ó u ni pero mas más sino porque pues
        aunque no muy tan ya también todo toda todos todas cada ser es son era fue fué será sea estar está están haber
        ha han he has hay había a á de en por para con sin sobre entre hasta desde hacia contra ante tras según""",
}
_WORDS = {language: frozenset(listed.split()) for language, listed in _LISTS.items()}
_FREQUENT = 1e-3


def are_function_words(words: Sequence[str], rows: np.ndarray, model: WordModel) -> np.ndarray:
    """Numbers count too. In a language without a list, so does any term that makes up a thousandth of its corpus."""
    listed, terms = _WORDS.get(model.about.language), model.terms
    digits = np.fromiter(map(str.isdigit, words), bool, len(words))
    if listed is None:
        return digits | (rows >= 0) & (model.frequencies[rows] > _FREQUENT * model.frequencies.sum())
    pairs = zip(words, rows.tolist(), strict=True)
    return digits | np.array([word in listed or (row >= 0 and terms[row] in listed) for word, row in pairs], bool)
