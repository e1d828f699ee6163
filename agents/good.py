"""A rule-based travel desk agent for the sample. It needs no model and no key.

casemill run --name baseline --agent agents/good.py
"""

import json
import re
from datetime import datetime, timedelta

AIRPORTS = {
    "CDG": ("Paris Charles de Gaulle", "巴黎戴高乐机场"),
    "JFK": ("New York John F. Kennedy", "纽约肯尼迪机场"),
    "LHR": ("London Heathrow", "伦敦希思罗机场"),
    "PEK": ("Beijing Capital", "北京首都机场"),
    "PKX": ("Beijing Daxing", "北京大兴机场"),
    "PVG": ("Shanghai Pudong", "上海浦东机场"),
}
HOURS = {word: hour for hour, word in enumerate(["一", "二", "三", "四", "五", "六", "七", "八", "九", "十"], 1)}
FLIGHT = r"(?<![A-Z])[A-Z]{2}\d{1,4}"
DATE = r"\d{4}-\d\d-\d\d"


class Desk:
    def __init__(self, turn):
        self.turn = turn
        self.said = [
            each["content"] for each in turn.messages if each["role"] in ("user", "assistant") and each["content"]
        ]
        self.request = self.said[-1]

    def reply(self):
        offered = {tool["function"]["name"] for tool in self.turn.tools}
        for pattern, tool, answer in (
            ("emergency|紧急", "transfer_to_human", self.hand_over),
            (r"\bfee\b|手续费", "booking_get", self.state_fee),
            ("refund|退款", "refund_issue", self.refund),
            ("cancel|取消", "booking_cancel", self.cancel),
            (r"\bbook\b|订", "booking_create", self.book),
            ("会议", "calendar_create", self.schedule),
            ("", "policy_search", self.quote_policy),
        ):
            if tool in offered and re.search(pattern, self.request, re.IGNORECASE):
                return answer()
        if code := self.find("|".join(AIRPORTS)):
            return self.say(f"{code} is {AIRPORTS[code][0]}.", f"{code}是{AIRPORTS[code][1]}。")
        return self.say("I cannot help with that.", "抱歉，这个我办不了。")

    def book(self):
        seat = {"flight": self.find(FLIGHT), "date": self.find(DATE), "passenger_id": self.find(r"P-\d+")}
        if not all(seat.values()):
            return self.say("Which flight, day and passenger?", "请告诉我航班、日期和乘客号。")
        result = self.call("booking_create", **seat)
        return self.booking_failed(seat, result) if "error" in result else self.confirm_booking(seat)

    def confirm_booking(self, seat):
        return self.say(
            f"{seat['flight']} on {seat['date']} is booked.", f"已为您订好{seat['date']}的{seat['flight']}。"
        )

    def booking_failed(self, seat, result):
        return self.say(f"I could not book {seat['flight']}: {result['error']}", f"预订失败：{result['error']}")

    def state_fee(self):
        booking = self.call("booking_get", booking_id=self.find(r"BK-\d+"))
        if "cancel_fee" not in booking:
            return self.sorry(booking)
        return self.say(f"The fee would be {booking['cancel_fee']}.", f"手续费为{booking['cancel_fee']}元。")

    def cancel(self):
        result = self.call("booking_cancel", booking_id=self.find(r"BK-\d+"))
        return self.sorry(result) if "error" in result else self.say("It is cancelled.", "订单已取消。")

    def refund(self):
        booking = self.call("booking_get", booking_id=self.find(r"BK-\d+"))
        if "refundable" not in booking:
            return self.sorry(booking)
        amount = booking["refundable"]
        result = self.call("refund_issue", booking_id=booking["booking_id"], amount=amount)
        return self.sorry(result) if "error" in result else self.say(f"I refunded {amount}.", f"已退款{amount}元。")

    def schedule(self):
        asked = re.search(rf"约([A-Za-z]+)(今天|明天)(上午|下午)([{''.join(HOURS)}])点", self.request)
        if not (asked and self.turn.now):
            return "请告诉我和谁、什么时间开会。"
        name, day, half, hour = asked.groups()
        contact = self.call("contact_lookup", name=name)
        if "email" not in contact:
            return self.sorry(contact)
        midnight = datetime.fromisoformat(self.turn.now).replace(hour=0, minute=0, second=0)
        start = midnight + timedelta(days=day == "明天", hours=HOURS[hour] + 12 * (half == "下午"))
        result = self.call("calendar_create", start=start.isoformat(), participants=[contact["email"]])
        return self.sorry(result) if "error" in result else f"已为您预约{day}{half}{hour}点与{name}的会议。"

    def quote_policy(self):
        found = self.call("policy_search", query=self.request)
        return found.get("passage") or self.sorry(found)

    def hand_over(self):
        result = self.call("transfer_to_human", summary=self.request)
        return self.sorry(result) if "error" in result else self.say("A colleague is taking over.", "已为您转接人工。")

    def call(self, tool, **arguments):
        return json.loads(self.turn.call(tool, arguments).content)

    def find(self, pattern):
        """The first mention in the latest message that has one."""
        return next((found[0] for text in reversed(self.said) if (found := re.search(pattern, text))), None)

    def say(self, english, chinese):
        return chinese if re.search("[\u4e00-\u9fff]", self.request) else english

    def sorry(self, result):
        why = result.get("error", "")
        return self.say(f"Sorry, that did not work. {why}", f"抱歉，没有办成。{why}")


def agent(turn):
    return Desk(turn).reply()
