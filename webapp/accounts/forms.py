from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm

from webapp.accounts.models import Token, User
from webapp.accounts.signing_in import is_throttled


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.request and is_throttled(self.request, self.cleaned_data.get("username", "")):
            raise forms.ValidationError("Too many failed attempts. Try again in 15 minutes.")
        return super().clean()


class JoinForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {"username": "", "email": "Optional: for resetting your password."}


class ChangePasswordForm(PasswordChangeForm):
    """Changes a password, and asks whether to keep the account's tokens.

    That question has no default, because revoking tokens stops cameras and keeping them may be
    unsafe.
    """

    user: User
    tokens = forms.ChoiceField(
        label="Your API tokens and unused invitations",
        choices=[("", "Choose"), ("keep", "Keep them"), ("revoke", "Revoke them")],
        help_text="Revoke them if someone else may know your old password. Cameras and scripts "
        "that use a token are then refused until you give them a new one.",
    )

    def __init__(self, user: User, **options: Any) -> None:
        super().__init__(user, **options)
        if not (user.tokens.exists() or user.invitations.exists()):
            del self.fields["tokens"]

    def save(self, commit: bool = True) -> User:
        super().save(commit=False)
        if commit:
            self.user.save(keep_tokens=self.cleaned_data.get("tokens") == "keep")
        return self.user


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]


class InviteForm(forms.Form):
    email = forms.EmailField(required=False, help_text="Optional.")
