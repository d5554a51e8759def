from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.http import HttpRequest

from webapp.accounts.models import User

admin.site.unregister(Group)


@admin.register(User)
class PeopleAdmin(UserAdmin[User]):
    fieldsets = [
        (None, {"fields": ["username", "password", "email", "quota_gb"]}),
        ("Role", {"fields": ["is_active", "is_superuser"]}),
    ]
    list_display = ["username", "email", "is_active", "is_superuser"]
    list_filter = ["is_active", "is_superuser"]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        # Every admin may use Django's admin pages, and nobody else may.
        obj.is_staff = obj.is_superuser
        super().save_model(request, obj, form, change)
