"""The servers, which speak on standard input and output and make the same calls as the commands.

editors      the language server
rechecking   its background checks, of which only the latest for each paper goes on
diagnostics  a run in the language server's terms
assistants   the MCP server
digests      a run as a short answer for an assistant
"""
