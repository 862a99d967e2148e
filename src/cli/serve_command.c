/* Serving: MCP on stdio or on HTTP, and the viewer beside either. */
#include "cli/serve_command.h"

#include "base/ending_signals.h"
#include "base/roots.h"
#include "cli/commands.h"
#include "mcp/http_transport.h"
#include "mcp/stdio_transport.h"
#include "remote/viewer.h"

#include <poll.h>
#include <string.h>

enum { USUAL_MCP_PORT = 7777, USUAL_VIEWER_PORT = 7780 };

typedef struct {
    server_t *server;
    scheduler_t scheduler;
    connection_t hub;
    viewer_t *viewer;          /* may be NULL */
    http_listener_t *listener; /* likewise */
} service_t;

static void route(void *context, const http_request_t *request) {
    service_t *service = context;
    if (service->server->shared && (!strcmp(request->path, MCP_HTTP_PATH) || !strcmp(request->path, MCP_HTTP_PATH "/")))
        http_transport_answer(&service->hub, request);
    else if (!service->viewer || !viewer_answer(service->viewer, request))
        http_refuse(request, 404, "",
                    "Nothing is here. With --mcp-http, MCP is at " MCP_HTTP_PATH "; with --viewer, the page is at /.");
}

static const char *token_from_environment(void) {
    static const char *const names[] = {"VBLANK_HTTP_TOKEN", "GEARSYSTEM_MCP_HTTP_TOKEN"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *token = getenv(names[i]);
        if (token && *token) return token;
    }
    return NULL;
}

/* Without --root a shared server keeps to its working directory, and one on stdio has no limit. */
static bool confine_paths(const server_t *server, const flags_t *flags) {
    const settings_t *settings = &server->session.settings;
    const json_t *roots = json_object_get(flags->given, "root");
    if (!roots && !server->shared) return true;
    for (size_t i = 0; i < json_array_size(roots); i++) {
        path_t root = path_absolute(json_string_value(json_array_get(roots, i)), NULL);
        if (!path_is_folder(root.text)) return flags_wrong_usage("--root takes a folder, and %s is none.", root.text);
        roots_add(root.text, ROOT_FOR_CLIENTS);
    }
    if (!roots) roots_add(".", ROOT_FOR_CLIENTS);
    roots_add(settings->results_dir.text, ROOT_FOR_CLIENTS);
    if (*settings->save_dir.text) roots_add(settings->save_dir.text, ROOT_FOR_WRITING);
    for (size_t i = 0; i < settings->lib_dirs.count; i++) roots_add(settings->lib_dirs.items[i], ROOT_FOR_READING);
    return true;
}

static void publish_addresses(const service_t *service) {
    server_t *server = service->server;
    const char *origin = http_origin(service->listener);
    pthread_mutex_lock(&server->lock);
    if (server->shared) snprintf(server->http_url, sizeof server->http_url, "%s" MCP_HTTP_PATH, origin);
    if (service->viewer) snprintf(server->viewer_url, sizeof server->viewer_url, "%s" VIEWER_PATH, origin);
    pthread_mutex_unlock(&server->lock);
    if (server->shared) fprintf(stderr, "vblank: MCP is at %s\n", server->http_url);
    if (service->viewer) fprintf(stderr, "vblank: The viewer is at %s\n", server->viewer_url);
}

static int open_port(service_t *service, const flags_t *flags) {
    bool shared = service->server->shared;
    http_options_t options = {arg_text(flags->given, "mcp-http-address", "127.0.0.1"),
                              (int)flags_number(flags, "mcp-http-port", shared ? USUAL_MCP_PORT : USUAL_VIEWER_PORT),
                              token_from_environment(),
                              service->viewer ? VIEWER_PATH : NULL,
                              route,
                              service};
    failure_t failure;
    service->listener = http_listen(&options, &failure);
    if (!service->listener && !shared && !arg_given(flags->given, "mcp-http-port")) {
        options.port = 0;
        service->listener = http_listen(&options, &failure);
    }
    if (service->listener) {
        publish_addresses(service);
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "vblank: %s\n", failure.message);
    if (strcmp(failure.code, "listen_failed") != 0) return EXIT_USAGE;
    /* Mesen2 MCP's flags have another job too, which needs no port. */
    return shared || arg_given(flags->given, "viewer") ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void wait_for_signal(int signals) {
    while (poll(&(struct pollfd){.fd = signals, .events = POLLIN}, 1, -1) <= 0) continue;
}

static void end_calls(void *context) {
    service_t *service = context;
    scheduler_interrupt(&service->scheduler, STOP_PAUSED, NULL, NULL);
}

int serve_until_ended(server_t *server, const flags_t *flags) {
    const settings_t *settings = &server->session.settings;
    server->shared = arg_given(flags->given, "mcp-http");
    if (!confine_paths(server, flags)) return EXIT_USAGE;
    int signals = server->shared ? ending_signals_catch(true) : -1;
    service_t service = {.server = server};
    scheduler_init(&service.scheduler, server);
    protocol_init(&service.hub, &service.scheduler, (output_t){0});
    if (server->shared) server_set_listener(server, protocol_notify, &service.hub);
    if (arg_given(flags->given, "viewer") || settings->video || settings->audio || settings->input)
        service.viewer = viewer_create(&service.scheduler);

    int status = server->shared || service.viewer ? open_port(&service, flags) : EXIT_SUCCESS;
    gdb_server_t *gdb = NULL;
    if (status == EXIT_SUCCESS && !command_open_gdb(server, flags, &gdb)) status = EXIT_FAILURE;
    if (gdb) gdb_server_start(gdb);
    if (status == EXIT_SUCCESS && server->shared)
        wait_for_signal(signals);
    else if (status == EXIT_SUCCESS)
        stdio_serve(&service.scheduler);

    if (service.listener) http_close(service.listener, end_calls);
    scheduler_free(&service.scheduler);
    gdb_server_close(gdb, server->exit_code);
    server_set_listener(server, NULL, NULL);
    viewer_free(service.viewer);
    protocol_free(&service.hub);
    return status == EXIT_SUCCESS ? server->exit_code : status;
}
