/* The commands: flags in, tool calls out. Each returns the exit status. */
#pragma once

#include "cli/flags.h"
#include "remote/gdb_server.h"
#include "tools/call.h"

int command_serve(server_t *server, const flags_t *flags);
int command_call(server_t *server, const flags_t *flags);
int command_run(server_t *server, const flags_t *flags);
int command_test(server_t *server, const flags_t *flags);
int command_firmware(server_t *server, const flags_t *flags);

/* Listens if --gdb-port was given. False after saying why it cannot. */
bool command_open_gdb(server_t *server, const flags_t *flags, gdb_server_t **gdb);
/* Makes a call for one of our own tools, taking the arguments over. */
call_t *command_new_call(server_t *server, const char *tool, json_t *arguments);
/* Runs it so that SIGINT or SIGTERM interrupts it. A command asks command_interrupted before it goes on. */
void command_run_call(call_t *call);
bool command_interrupted(void);
