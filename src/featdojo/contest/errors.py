from featdojo.errors import FeatdojoError


class Refused(FeatdojoError):
    """The contest's rules do not allow this, or not now."""


class BadUpload(Refused):
    """The file cannot be a submission."""


class NotFound(FeatdojoError):
    """There is no such thing, or none that the asker may know of."""


class StorageError(FeatdojoError):
    """The contest's database cannot be read or written. Nothing was changed."""

    exit_status = 3
