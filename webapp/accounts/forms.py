from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm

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


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]


class InviteForm(forms.Form):
    email = forms.EmailField(required=False, help_text="Optional.")
