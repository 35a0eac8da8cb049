"""A pytest plugin: no test, and no kernel that a test starts, sees the user's model or keys."""

import os

for name in list(os.environ):
    if name.startswith(("AWS_", "COURSE_", "OPENAI_", "OLLAMA_")):
        del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
)
