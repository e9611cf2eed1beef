"""Exits with an error unless the server in this container is ready."""

import os
import sys
from http.client import HTTPConnection

connection = HTTPConnection("127.0.0.1", int(os.environ["LELEKA_HTTP_PORT"]), timeout=8)
connection.request("GET", "/ready")
response = connection.getresponse()
print(response.read().decode())
sys.exit(response.status != 200)
