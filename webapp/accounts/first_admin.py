import secrets

from webapp.accounts.models import User

USERNAME = "admin"


def create_first_admin() -> str | None:
    """The new admin's password, which is stored nowhere; None if there are accounts already."""
    if User.objects.exists():
        return None
    password = secrets.token_hex(10)
    User.objects.create_superuser(USERNAME, password=password)
    return password
