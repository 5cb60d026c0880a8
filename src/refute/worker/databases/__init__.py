"""Django's test databases, as state that trials must not pass on to one another.

Django and its drivers are the project's, so they are found in `sys.modules` or imported late.
"""
