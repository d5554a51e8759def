"""The offer of an upgrade's new starters, on the command line."""

import sys

from webapp.training import new_starters

HOW_TO_ACCEPT = (
    "To activate and reprocess, run: nightglow models --new-starters reprocess "
    "(or give activate, or dismiss)"
)
HOW_TO_DISMISS = "To stop this notice, run: nightglow models --new-starters dismiss"


def announce() -> None:
    offers = new_starters.offers()
    for offer in offers:
        print(offer.headline, offer.describe(), file=sys.stderr)
    if offers:
        acceptable = any(offer.can_be_accepted for offer in offers)
        print(HOW_TO_ACCEPT if acceptable else HOW_TO_DISMISS, file=sys.stderr)


def answer_all(choice: str) -> None:
    outcomes = [new_starters.answer(offer.starter, choice) for offer in new_starters.offers()]
    print("\n".join(filter(None, outcomes)) or "Nothing was changed.", file=sys.stderr)
