from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """A scientist; an admin if `is_superuser`."""
