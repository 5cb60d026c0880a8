"""The workings of `refute.scenarios`. Nothing here is public but what that package exports."""
