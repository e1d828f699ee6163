"""Synthetic texts. Each identifier is written ⟦TYPE:value⟧, and everything else must stay."""

import re

_MARK = re.compile(r"⟦[A-Z_]+:([^⟧]*)⟧")


def plain(example):
    return _MARK.sub(r"\1", example)


def marked(text, spans):
    for span in reversed(spans):
        text = f"{text[: span.start]}⟦{span.type}:{text[span.start : span.end]}⟧{text[span.end :]}"
    return text


# In parts, so that secret scanners do not take this file for a leak.
_KEY = "Zq7" + "Lm2Xv9Rt4Bn8Kc1Wd6Yh3Jf5Gs0Pa" + "UeTi"

BY_FORM = [
    "Write to ⟦EMAIL:jo@corp.internal⟧.",
    "邮箱是⟦EMAIL:li.na+shop@163.com⟧谢谢",
    "⟦EMAIL:ｊｏ＠ｃｏｒｐ．ｃｏｍ⟧",
    "It is ⟦EMAIL:o'neil@example.com⟧, or '⟦EMAIL:josé@correo.es⟧'",
    "try ⟦EMAIL:kv77 [at] mailhost [dot] org⟧ or ⟦EMAIL:kv77 at gmail dot com⟧",
    "https://shop.test/u?email=⟦EMAIL:kv77%40mailhost.org⟧&page=2",
    "Call ⟦PHONE:(212) 736-5000⟧ or ⟦PHONE:212.736.5000 x12⟧.",
    "⟦PHONE:+44 20 7946 0958⟧, ⟦PHONE:+49 (0)30 901820⟧, ⟦PHONE:+8613812345678⟧, ⟦PHONE:+33 6 12 34 56 78⟧",
    "my phone number is ⟦PHONE:2127365000⟧ and the order is 6086499569",
    "The phone for this order is ⟦PHONE:212-736-5000⟧, the card for the booking: ⟦CARD:4111111111111111⟧",
    "帮我查一下订单，⟦PHONE:13812345678⟧谢谢",
    "You can reach me on ⟦PHONE:98765 43210⟧",
    "⟦PHONE:020 7946 0958⟧ or ⟦PHONE:07911 123456⟧",
    "电话⟦PHONE:１３８１２３４５６７８⟧，座机⟦PHONE:010-65529988⟧，备用⟦PHONE:139 1234 5678⟧",
    "号码是⟦PHONE:幺三八一二三四五六七八⟧",
    "⟦PHONE:13812345678⟧/⟦NATIONAL_ID:11010519491231002X⟧/⟦CARD:6222021234567890128⟧",
    r"line one\n⟦PHONE:212-736-5000⟧\nline three",
    "卡号⟦CARD:4111111111111111⟧谢谢",
    "⟦CARD:2223 0031 2200 3222⟧ and ⟦CARD:3782-822463-10005⟧",
    "my card is ⟦CARD:4111 1111 1111 1112⟧, CVV ⟦SECRET:737⟧",
    "bank account number: ⟦CARD:31926819⟧",
    "Pay ⟦IBAN:GB82 WEST 1234 5698 7654 32⟧ or ⟦IBAN:DE89370400440532013000⟧ or ⟦IBAN:BE68 5390 0754 7034⟧ ASAP",
    "身份证⟦NATIONAL_ID:11010519491231002X⟧，旧证件号⟦NATIONAL_ID:110105491231002⟧",
    "⟦NATIONAL_ID:536-22-8726⟧ and my SSN is ⟦NATIONAL_ID:536228726⟧",
    "NI ⟦NATIONAL_ID:JG 10 37 59 A⟧, driver's license number is ⟦NATIONAL_ID:D123-4567-8901⟧",
    "passport no. ⟦PASSPORT:X1234567⟧，护照号码：⟦PASSPORT:EA1234567⟧",
    "My passport, which expires soon, has the number ⟦PASSPORT:C03005988⟧",
    "服务器⟦IP:192.168.1.20⟧连不上 from ⟦IP:2001:db8:85a3::8a2e:370:7334⟧ and ⟦IP:203.0.113.9⟧:8080",
    "DOB: ⟦BIRTH_DATE:1990-04-05⟧, flying 2024-05-20",
    "I was born on the ⟦BIRTH_DATE:5th of April, 1990⟧",
    "**Date of Birth:** ⟦BIRTH_DATE:April 5, 1990⟧",
    "Change the date of birth from ⟦BIRTH_DATE:04/05/1990⟧ to ⟦BIRTH_DATE:05/04/1990⟧",
    "出生日期：⟦BIRTH_DATE:1990年4月5日⟧，他⟦BIRTH_DATE:1988年12月1日⟧出生，2024年5月1日生效",
    "加我微信⟦HANDLE:sunny_day88⟧，QQ号⟦HANDLE:284756193⟧，或⟦HANDLE:wxid_a1b2c3d4e5f6⟧",
    "ping @⟦HANDLE:kv_77⟧, username: ⟦HANDLE:bluefox⟧",
    r"/home/⟦HANDLE:kvogel⟧/app.log and C:\Users\⟦HANDLE:nvogel⟧\Desktop",
    "It shows ⟦HANDLE:hannahbrandt85⟧ for Ms. ⟦PERSON:Park⟧ at /v1/users/⟦HANDLE:kv77⟧, not /v1/users/search",
    "https://www.linkedin.com/in/⟦HANDLE:kv-8841⟧/ and https://github.com/⟦HANDLE:kv77⟧",
    "password: ⟦SECRET:hunter2-Blue!⟧",
    "My password is ⟦SECRET:Tr0ub4dor&3⟧. Is that fine?",
    'DB_PASSWORD=⟦SECRET:swordfish⟧\n"password": "⟦SECRET:correct horse battery⟧"',
    "密码是⟦SECRET:Abc@12345⟧，验证码⟦SECRET:482913⟧",
    f"key ⟦SECRET:sk-proj-{_KEY}⟧, ⟦SECRET:ghp_{_KEY}⟧, ⟦SECRET:{'AKIA' + 'Q7LM2XV9RT4BN8KC'}⟧",
    f"Authorization: Bearer ⟦SECRET:{_KEY}⟧",
    f'api_key = "⟦SECRET:{_KEY}⟧"; aws_secret_access_key=⟦SECRET:{_KEY}/x+Y⟧',
    f"⟦SECRET:eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{_KEY}⟧",
    "postgres://⟦HANDLE:svc_billing⟧:⟦SECRET:s3cr3t!pw⟧@db.corp.internal:5432/billing",
    "The wifi password is ⟦SECRET:sunshine⟧. mongodb://root:⟦SECRET:P@ss1w⟧@db.corp.internal",
    "Server=db1;Password=⟦SECRET:Qx7!mmrt⟧;Encrypt=true",
    "curl -u admin:⟦SECRET:Qx7mmrt9⟧ localhost --password ⟦SECRET:Qx7mmrt8⟧",
    f"⟦SECRET:-----BEGIN RSA {'PRIVATE'} KEY-----\n{_KEY}\nAb==\n-----END RSA PRIVATE KEY-----⟧",
]

BY_TAGGER = [
    "Hi, this is ⟦PERSON:Priya Raghunathan⟧ and I need a refund.",
    "Please add my brother ⟦PERSON:Tomasz⟧ to the booking to Denver.",
    "can you tell ⟦PERSON:jennifer⟧ that i'm late",
    "Dear Ms. ⟦PERSON:Okonkwo⟧, your parcel left Rotterdam on Monday.",
    "First Name - ⟦PERSON:Sarah⟧, Last Name - ⟦PERSON:Whitlock⟧",
    "My user id is ⟦PERSON:nora_feld⟧_4471.",
    "⟦PERSON:Hannah Brandt⟧ ⟦EMAIL:hannah.brandt@example.com⟧",
    "Ship it to ⟦ADDRESS:48 Juniper Lane, Apt 3B, Boulder, CO 80302⟧ by Friday.",
    "I moved to ⟦ADDRESS:Lindenstraße 14, 10969 Berlin⟧ last year.",
    "我叫⟦PERSON:赵晓彤⟧，想改签到上海的机票。",
    "请转告⟦PERSON:欧阳明远⟧和⟦PERSON:王⟧女士，会议改到周三。",
    "收货地址：⟦ADDRESS:浙江省杭州市西湖区文三路138号5栋2单元601室⟧，谢谢",
    "帮我给⟦PERSON:David Miller⟧发邮件",
]

NEEDED_BY_A_CASE = [
    "Order 6086499569, item 4579334072, tracking number 9400 1118 9922 3197 4284 90.",
    "Order #W2378156 and order number 112-7365000-1234567, ref 212-736-5000",
    "订单号13812345678还没发货，快递单号4111111111111111",
    "Flight UA1549 from JFK to San Francisco on May 20, 2024 at 10:45 costs $1,234.50.",
    "Your reservations:\n1. QX7RTB\n2. 8HJ2KD\n3. PLMWQZ\n4. Z9Y8XA",
    "I called about 8310926033 and 4900661478.",
    "Pay with gift_card_7815826 or the Visa ending in 4242.",
    "I want to return the Samsung Galaxy S24 and the Dyson V15 that I bought at Costco in Chicago.",
    "Please provide:\n1. First Name\n2. Last Name\n3. Date of Birth",
    "Gold members may change a Basic Economy ticket within 24 hours. Will you confirm?",
    "Paris",
    "id 550e8400-e29b-41d4-a716-446655440000 at 2024-05-15T15:00:00Z, epoch 1715785200000",
    "version 1.2.3.4 listens on 127.0.0.1, see logo@2x.png and git@github.com",
    "@cached_property\ndef token(self):\n    password = os.environ['PASSWORD']\n    return os.system(cmd[1::2])",
    "My password is wrong, my username is locked and the token expired.",
    'api_key = "YOUR_API_KEY_HERE_123"; max_tokens=4096; password: ********',
    "What is 13812345678 + 4111111111111111 = ? And 3.14159265358979?",
    "Take a look at amazon.com, or call between 0900-1700.",
    "我是黄金会员，想买两张周五从北京到杭州的高铁票，还有巧克力。",
    "如有问题请拨打400-820-8820，经济舱托运行李额是多少？",
    "Any flights from Paris to Austin?",
    "Ich möchte meine Bestellung stornieren. Здравствуйте, я хочу вернуть заказ.",
    "华为手机的余额怎么查？马上告诉我。",
]
