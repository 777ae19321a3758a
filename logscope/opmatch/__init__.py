"""Replay ACL's static and dynamic op maps, and say why a call matched no model.

`oplog` gathers while logs are read. The rest loads only once it has found something.
"""
