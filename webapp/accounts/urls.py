from django.contrib.auth import views
from django.urls import path, reverse_lazy

change_password = views.PasswordChangeView.as_view(
    template_name="accounts/password.html", success_url=reverse_lazy("upload-new")
)

urlpatterns = [
    path("login/", views.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", views.LogoutView.as_view(), name="logout"),
    path("password/", change_password, name="password-change"),
]
