"""Usage: python check.py rustpad|linkwarden EXECUTABLE|URL

Lists the tools, calls some, and answers one dialog with no and one with yes.
"""

import asyncio
import os
import sys
import uuid

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

service, endpoint = sys.argv[1:]
over_http = endpoint.startswith("http://")


# Each makes something, and gives the guarded call that would destroy it.
async def rustpad(call):
    pad = (await call("create_document", {"text": "draft"})).structured_content["id"]
    assert (await call("get_document", {"id": pad})).content[0].text.endswith("\n\ndraft")
    return "set_document", {"id": pad, "text": ""}


async def linkwarden(call):
    name = str(uuid.uuid4())
    await call("search_links", {"limit": 3})
    await call("create_collection", {"name": name})
    collections = (await call("list_collections", {})).structured_content["collections"]
    return "delete_collection", {"collection_id": next(row["id"] for row in collections if row["path"] == name)}


def transport():
    if not over_http:
        return stdio_client(StdioServerParameters(command=endpoint, env=dict(os.environ)))
    headers = {"Authorization": f"Bearer {os.environ['MCP_TOKEN']}"}
    return streamable_http_client(endpoint, http_client=httpx2.AsyncClient(headers=headers))


async def check(mode):
    answers = [ElicitResult(action="decline"), ElicitResult(action="accept", content={"confirm": True})]

    async def answer(_context, _question):
        return answers.pop(0)

    async with Client(transport(), mode=mode, elicitation_callback=answer) as client:

        async def call(name, arguments):
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result
            return result

        tools = (await client.list_tools()).tools
        guarded = await {"rustpad": rustpad, "linkwarden": linkwarden}[service](call)
        assert (await client.call_tool(*guarded)).is_error
        await call(*guarded)
        assert not answers
        print(f"ok {service}: Python, {client.protocol_version}, {'HTTP' if over_http else 'stdio'}, {len(tools)} tools")


for mode in ["legacy", "auto"]:
    asyncio.run(check(mode))
