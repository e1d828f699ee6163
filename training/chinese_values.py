"""Random values for the slots of Chinese templates. Each public method fills the slot of its name."""

import random
from itertools import accumulate

from faker import Faker

from training import lists
from training.drawing import chance, early, fill, one_of, pick
from training.marks import ADDRESS, OTHER, PERSON, mark
from training.templates import word_list


class ChineseValues:
    def __init__(self, words: dict[str, list[str]], clauses: list[str]) -> None:
        self._words, self._clauses, self._faker = words, clauses, Faker("zh_CN")
        surnames = lists.chinese_surnames()
        self._surnames = [*surnames, "欧阳", "司马", "上官", "诸葛", "慕容", "皇甫", "东方", "令狐"]
        self._surname_weights = list(accumulate(surnames.get(name, 0.02) ** 0.6 for name in self._surnames))
        known = [word[1:] for word in words["zh_person"] if word[0] in surnames and len(word) <= 3]
        self._given = known + [name for name in lists.mimesis("zh", "person", "names") if lists.is_han(name)]
        self._characters = "".join(self._given)
        self._lookalikes = [
            word
            for word in words["zh_common"]
            if word[0] in surnames or lists.chinese_words().get(word, (0, ""))[1].startswith("nr")
        ]
        labels = {"zh_common": "", "zh_place": OTHER, "zh_brand": OTHER, "zh_person": PERSON}
        dictionary = lists.chinese_words()
        label_of = {word: "" for word, (_, tag) in dictionary.items() if len(word) == 1 and tag != "nr"}
        label_of |= {word: label for kind, label in labels.items() for word in words[kind]}
        self._running = [mark(label, word) if label else word for word, label in label_of.items()]
        self._running_weights = list(accumulate(dictionary.get(word, (10,))[0] ** 0.85 for word in label_of))

    def zh_family(self) -> str:
        return mark(PERSON, random.choices(self._surnames, cum_weights=self._surname_weights)[0])

    def zh_given(self) -> str:
        one, two = random.choices(self._characters, k=2)
        listed = pick(random.choice(word_list("chinese_given")), self._faker.first_name())
        return mark(PERSON, pick(one + two, one + two, random.choice(self._given), listed))

    def zh_name(self) -> str:
        if chance(0.17):
            return mark(PERSON, early(self._words["zh_person"], 1.5))
        if chance(0.06):
            foreign = random.sample(word_list("chinese_foreigners"), random.choice([1, 1, 2]))
            return mark(PERSON, "·".join(foreign))
        given = random.choice(self._characters) if chance(0.2) else self.zh_given()
        return mark(PERSON, self.zh_family() + given)

    def zh_nickname(self) -> str:
        character = random.choice(self._characters)
        forms = (
            pick("小", "老") + self.zh_family(),
            pick("小", "阿") + character,
            character * 2,
            "".join(random.choices(self._characters, k=2)),
        )
        return mark(PERSON, pick(*forms))

    def _proper(self) -> str:
        place = random.choice(self._words["zh_place"])[:2]
        return pick(
            random.choice(word_list("chinese_roads")),
            place,
            "".join(random.choices(self._characters, k=2)),
            self.zh_word()[:2],
        )

    def _number(self) -> str:
        return pick(*"一二三五八") if chance(0.08) else fill(one_of("%|%#|%#|%##|%###"))

    def zh_address(self) -> str:
        if chance(0.06):
            return mark(ADDRESS, self._faker.address())
        province, city, district = random.choice(lists.chinese_districts())
        if chance(0.3):
            province, city, district = random.choice([each for each in lists.chinese_districts() if not each[1]])
        area = random.choice(
            [[province, city, district], [province, city, district], [city or province, district], [district], [],
             [(city or province)[:-1], district], [(city or province)[:-1]], [city or province]]
        )  # fmt: skip
        road = self._proper() + pick("", "", "", *"东西南北中") + one_of("路|路|路|街|大道|大街|巷|胡同|道")
        road += self._number() + pick("号", "号", "号", "号", "号院", f"弄{self._number()}号")
        estate = self._proper() + random.choice(word_list("chinese_estates")) + one_of("|||二期|东区")
        block = pick(fill("%号楼"), fill("%#栋"), fill("%栋"), fill("%幢"), fill("?座"), fill("%#号楼")) + pick(
            "", fill("%单元")
        )
        door = fill(one_of("%0%室|%#0%室|%0%|%##室|%#层|%楼|%#楼%0%|%-%-%0%"))
        village = f"{self._proper()}{pick('镇', '乡', '街道')}{self._proper()}{pick('村', '社区')}"
        village += fill(pick("%组", "%#号", "%组%#号", ""))
        rest = random.choice(
            [[road], [road], [road, door], [road, block, door], [road, estate, block, door], [estate, block, door],
             [road, estate], [road, estate, door], [estate, block], [village], [self._proper() + "街道", road]]
        )  # fmt: skip
        return mark(ADDRESS, (" " if chance(0.05) else "").join(filter(None, area + rest)))

    def zh_place(self) -> str:
        province, city, district = random.choice(lists.chinese_districts())
        return mark(
            OTHER,
            pick(
                early(self._words["zh_place"]),
                early(self._words["zh_place"]),
                province,
                (city or province)[:-1],
                city + district,
            ),
        )

    def zh_org(self) -> str:
        listed = random.choice(
            lists.mimesis("zh", *random.choice([("finance", "company", "name"), ("person", "university")]))
        )
        made = self._proper() + one_of("科技|集团|有限公司|银行|医院|酒店|餐厅|超市|中学")
        return mark(
            OTHER, pick(random.choice(word_list("chinese_brands")), early(self._words["zh_brand"]), listed, made)
        )

    def zh_word(self) -> str:
        return early(self._words["zh_common"], 4)

    def zh_lookalike(self) -> str:
        return pick(random.choice(word_list("chinese_lookalikes")), self.zh_thingname())

    def zh_salad(self) -> str:
        """Words drawn by frequency: no grammar, but every way in which two words can meet."""
        return "".join(random.choices(self._running, cum_weights=self._running_weights, k=random.randint(1, 8)))

    def zh_turn(self) -> str:
        return random.choice(self._clauses)

    def zh_thingname(self) -> str:
        """A word that opens like a name, or that jieba takes for one."""
        return early(self._lookalikes, 2)

    def zh_date(self) -> str:
        return fill(pick("%月%日", "202#年%月1#日", "%月2#号", "19##年%月"))

    def zh_phone(self) -> str:
        return fill(pick("13#########", "18#########", "15#-####-####", "0%#-########"))
