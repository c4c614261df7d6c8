"""What proves who a rater is: their link's token, their cookie and a form's ticket."""

from django.core import signing

from evaluation.models import Rater


def credential(rater: Rater, purpose: str) -> str:
    """Signed, not stored, so that a link can be shown again. Revoking raises the version."""
    return signing.Signer(salt=purpose, sep=".").sign(f"{rater.handle}-{rater.link_version}")


def holder_of(token: str, purpose: str) -> tuple[str, int] | None:
    """The handle and link version that a credential was made for."""
    try:
        handle, version = signing.Signer(salt=purpose, sep=".").unsign(token).split("-")
    except signing.BadSignature:
        return None
    return handle, int(version)
