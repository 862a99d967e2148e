# Lua 5.4, whose pkg-config name differs by platform, and the Lua that the program carries.
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 "lua>=5.4")

embed_files(builtin_kits lua/*.lua)
embed_files(builtin_recipes lua/recipes/*.lua)
embed_files(builtin_lua lua/internal/*.lua)
