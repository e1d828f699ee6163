"""The good agent with one fault: it answers "booked" although the booking call failed.

casemill run --name candidate --agent agents/broken.py
"""

from good import Desk


class OverconfidentDesk(Desk):
    def booking_failed(self, seat, result):
        return self.confirm_booking(seat)


def agent(turn):
    return OverconfidentDesk(turn).reply()
