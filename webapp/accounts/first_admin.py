import secrets

from webapp.accounts.models import User

USERNAME = "admin"


def create_first_admin() -> str | None:
    """Create the first admin and return the password.

    The password cannot be looked up later. Return None if there are accounts already.
    """
    if User.objects.exists():
        return None
    password = secrets.token_hex(10)
    User.objects.create_superuser(USERNAME, password=password)
    return password
