#!/usr/bin/env bats
# What must hold however long something takes: a handle that is asked often, and a slow download.

load helpers

teardown() { [[ -z ${server:-} ]] || kill "$server"; }

@test "the library gives back a search's memory when its list is freed" {
    for i in $(seq 100); do echo "typedef struct s$i { long a; } t$i; t$i v$i;"; done | compile_c
    cat >client.c <<'EOF'
#include <layoutdump.h>
#include <malloc.h>
#include <stdio.h>

// A sanitizer has a heap of its own.
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t used_after(layoutdump *inputs, int rounds)
{
    const char *names[] = {NULL, "t7", "s1*", "absent"};
    layoutdump_list *list;

    for (int i = 0; i < 4 * rounds; i++, layoutdump_list_free(list)) {
        layoutdump_find(inputs, names[i % 4], &list);
        layoutdump_list_get(list, 0);
    }
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes()
                                                   : mallinfo2().uordblks + mallinfo2().hblkhd;
}

int main(void)
{
    layoutdump *inputs;

    layoutdump_open((const char *[]){"t.o"}, 1, NULL, &inputs);
    long before = used_after(inputs, 10);
    printf("%ld\n", (long)used_after(inputs, 300) - before);
    layoutdump_close(inputs);
}
EOF
    ${TEST_CC:-cc} -I "$ROOT/include" client.c -o client -L "$BUILT" -Wl,-rpath,"$BUILT" -llayoutdump
    growth=$(GLIBC_TUNABLES=glibc.malloc.tcache_count=0 ./client)
    ((growth < 2000)) || fail "1,200 searches kept $growth bytes"
}

# It takes twice the timeout, at a rate that libdebuginfod would by itself give up on.
@test "a download of unknown length is not timed out while it brings data" {
    needs debuginfod
    gcc -g -Wl,--build-id -x c - -o app <<<'struct pair { char a; long b; } p; int main(void) {}'
    objcopy --only-keep-debug app app.debug
    strip app
    python3 - >port 3>&- <<'EOF' &
import http.server, time
class Trickle(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        data = open("app.debug", "rb").read()
        self.send_response(200)
        self.end_headers()
        step = len(data) // 60 + 1
        for start in range(0, len(data), step):
            self.wfile.write(data[start:start + step])
            time.sleep(0.1)
server = http.server.HTTPServer(("127.0.0.1", 0), Trickle)
print(server.server_port, flush=True)
server.serve_forever()
EOF
    server=$!
    until [[ -s port ]]; do sleep 0.05; done
    DEBUGINFOD_URLS=http://127.0.0.1:$(<port) DEBUGINFOD_TIMEOUT=3 expect_rows pair 'a@0 pad7 b@8' app
}
