#include "remote/gdb_server.h"

#include "remote/gdb_commands.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { POLL_MS = 50, SEND_TIMEOUT_SECONDS = 5, BACKLOG = 4, STACK_SIZE = 8 << 20 };

struct gdb_server {
    server_t *server;
    int listener;
    pthread_t thread;
    bool has_thread;
    atomic_bool closing;

    gdb_client_t client;
    bool awaits_exit; /* the program ended while the client had it running, so the connection is still open */
    bool (*over)(void *context);
    void *context;
};

gdb_server_t *gdb_server_open(server_t *server, int port, failure_t *failure) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, BACKLOG) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0 || fcntl(listener, F_SETFL, O_NONBLOCK) != 0) {
        failure_set(failure, "listen_failed", "Cannot listen for GDB on 127.0.0.1:%d: %s. Choose another --gdb-port.",
                    port, strerror(errno));
        if (listener >= 0) close(listener);
        return NULL;
    }
    gdb_server_t *gdb = alloc_zeroed(sizeof *gdb);
    gdb->server = server;
    gdb->listener = listener;
    server->gdb_port = ntohs(address.sin_port);
    server->gdb_state = GDB_LISTENING;
    fprintf(stderr, "vblank: GDB can connect with: target remote 127.0.0.1:%d\n", server->gdb_port);
    return gdb;
}

bool gdb_server_has_caller(gdb_server_t *gdb, int timeout_ms) {
    return poll(&(struct pollfd){gdb->listener, .events = POLLIN}, 1, timeout_ms) > 0;
}

static void turn_callers_away(gdb_server_t *gdb) {
    int caller = accept(gdb->listener, NULL, NULL);
    if (caller < 0) return;
    fputs("vblank: A second debugger was turned away. Detach the first one.\n", stderr);
    close(caller);
}

static bool is_interrupted(void *context) {
    gdb_server_t *gdb = context;
    bool interrupted = gdb_interrupted(&gdb->client.connection);
    if (!interrupted) turn_callers_away(gdb);
    return interrupted || gdb->over(gdb->context);
}

static bool attach(gdb_server_t *gdb) {
    session_t *session = &gdb->server->session;
    char name[SLOT_NAME_SIZE];
    session_active_name(session, name);
    slot_t *slot = session_find_slot(session, name);
    pthread_mutex_t *lock = slot ? slot_lock(slot) : NULL;
    bool attached = slot && slot->game;
    if (attached) {
        gdb->client.target = (gdb_target_t){.interrupted = is_interrupted, .context = gdb};
        gdb_target_attach(&gdb->client.target, slot);
        gdb->client.layout = gdb_layout_of(slot->machine->processors);
    }
    if (lock) pthread_mutex_unlock(lock);
    if (attached) return true;
    fputs("vblank: GDB was turned away, since no game is loaded. Call load_rom or pass --mcp-rom first.\n", stderr);
    slot_release(slot);
    return false;
}

static void detach(gdb_client_t *client) {
    slot_t *slot = client->target.slot;
    pthread_mutex_t *lock = slot_lock(slot);
    client->target.was_running &= client->parting != CLIENT_KILLS;
    if (!client->target.closed) gdb_target_detach(&client->target);
    pthread_mutex_unlock(lock);
    slot_release(slot);
    free(client->layout.items);
    buffer_free(&client->packet);
    buffer_free(&client->reply);
}

/* To GDB, a game that was closed or replaced is a program that has exited. Nothing is sent under the slot's lock. */
static void answer(gdb_server_t *gdb) {
    gdb_client_t *client = &gdb->client;
    slot_t *slot = client->target.slot;
    buffer_truncate(&client->reply, 0);
    client->then = THEN_REPLY;
    pthread_mutex_t *lock = slot_lock(slot);
    if (!client->target.closed) gdb_command(client);
    if (client->then == THEN_RUN) {
        pthread_mutex_unlock(lock);
        gdb->server->gdb_state = GDB_RUNNING;
        gdb_target_run(&client->target, client->motion);
        gdb->server->gdb_state = GDB_STOPPED;
        gdb->awaits_exit = gdb->over(gdb->context);
        lock = slot_lock(slot);
        if (!client->target.closed) gdb_tell_stop(client, 1);
    }
    if (client->target.closed) {
        client->parting = CLIENT_DETACHES;
        if (client->then == THEN_RUN)
            buffer_add_text(&client->reply, "W00");
        else
            client->then = THEN_NOTHING;
    }
    pthread_mutex_unlock(lock);
    if (client->then != THEN_NOTHING && !gdb->awaits_exit) gdb_send(&client->connection, &client->reply);
}

bool gdb_server_serve(gdb_server_t *gdb, bool (*over)(void *context), void *context) {
    int caller = accept(gdb->listener, NULL, NULL);
    if (caller < 0) return true;
    fcntl(caller, F_SETFL, 0); /* on BSD it inherits the listener's O_NONBLOCK */
    setsockopt(caller, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(caller, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = SEND_TIMEOUT_SECONDS},
               sizeof(struct timeval));
    gdb_client_t *client = &gdb->client;
    *client = (gdb_client_t){.connection.socket = caller};
    gdb->over = over;
    gdb->context = context;
    if (attach(gdb)) {
        gdb->server->gdb_state = GDB_STOPPED;
        while (!client->parting && !client->connection.gone && !over(context)) {
            if (gdb_receive(&client->connection, POLL_MS, &client->packet))
                answer(gdb);
            else if (!gdb_interrupted(&client->connection))
                turn_callers_away(gdb);
        }
        detach(client);
        gdb->server->gdb_state = GDB_LISTENING;
    }
    if (!gdb->awaits_exit) gdb_connection_close(&client->connection);
    return client->parting != CLIENT_KILLS;
}

static bool is_closing(void *context) { return ((gdb_server_t *)context)->closing; }

static void *serve_callers(void *context) {
    gdb_server_t *gdb = context;
    while (!gdb->closing)
        if (gdb_server_has_caller(gdb, POLL_MS)) gdb_server_serve(gdb, is_closing, gdb);
    return NULL;
}

void gdb_server_start(gdb_server_t *gdb) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    gdb->has_thread = pthread_create(&gdb->thread, &attributes, serve_callers, gdb) == 0;
    pthread_attr_destroy(&attributes);
    if (gdb->has_thread) return;
    fputs("vblank: The GDB server could not start a thread, and will not answer.\n", stderr);
    gdb->server->gdb_state = GDB_OFF;
}

void gdb_server_close(gdb_server_t *gdb, int exit_status) {
    if (!gdb) return;
    gdb->closing = true;
    if (gdb->has_thread) pthread_join(gdb->thread, NULL);
    if (gdb->awaits_exit) {
        buffer_t exited = {0};
        buffer_printf(&exited, "W%02x", exit_status & 0xFF);
        gdb_send(&gdb->client.connection, &exited);
        gdb_connection_close(&gdb->client.connection);
        buffer_free(&exited);
    }
    close(gdb->listener);
    gdb->server->gdb_state = GDB_OFF;
    free(gdb);
}
