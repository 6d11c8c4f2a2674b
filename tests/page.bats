#!/usr/bin/env bats
# The pages of --format html, as Chromium shows them. A browser is slow to start, so each test asks
# one page several things.

load helpers
needs chromium-headless-shell

# browse SCRIPT: runs it in page.html, and leaves what it returns in $output. See browse.py.
browse() { output=$("$ROOT/tests/browse.py" page.html "$1"); }

# saw KEY JSON
saw() { same "$($JQ -c ".$1" <<<"$output")" "$2"; }

@test "the page shows markup as text, and searches, sorts and opens by keyboard" {
    g++ -g -S -x c++ - -o t.s <<'EOF'
struct Inner { char c; int deep; };
struct PLACEHOLDER { virtual void run() {} char a; long b; char c; Inner inner; } p;
struct page { char c; } page1;
struct page_pool { char a; long b; char c; } page2;
struct huge_page { char a; long b; char c; long d; char e; } page3;
namespace mm { struct page { int n; } page4; }
struct a_name_that_is_long_and_differs_only_at_its_very_end_1 { short s; } long1;
EOF
    local name='</script> <img src=x onerror=window.hit=1>'
    sed "s|\"PLACEHOLDER\"|\"$name\"|" t.s | gcc -c -x assembler - -o t.o
    layoutdump --format html t.o >page.html
    same "$(grep -cE 'https?://|<img' page.html)" 0
    browse '
        const seen = {}, cell = link("very_end").parentNode;
        seen.isCut = cell.scrollWidth > cell.clientWidth;
        await follow("onerror");
        seen.markup = [texts("h1")[0], document.images.length, !!window.hit];
        seen.padding = document.querySelector(".map").querySelectorAll(".padding").length;
        seen.slot = texts("pre").at(-1).includes("::run()");
        await open("inner");
        seen.opened = cells("deep");
        for (const turn of [1, 2]) document.querySelectorAll("th button")[1].click();
        seen.smallest = texts("#list a")[0];
        document.querySelectorAll("th button")[4].click();
        seen.ranked = type("page");
        seen.keyword = type("struct page");
        const before = history.length;
        for (const turn of [1, 2, 3]) press("ArrowDown");
        await settle();
        seen.walked = [texts("h1")[0], location.hash, history.length - before];
        location.hash = "pag";
        await settle();
        seen.unknown = [texts("h1")[0], texts("main a").length];
        return seen;'
    saw markup "[\"struct $name\",0,false]"
    saw isCut false
    saw padding 3
    saw slot true
    saw opened '["32","4"]'
    saw smallest '"page"'
    saw ranked '["page","mm::page","page_pool","huge_page"]'
    saw keyword '["page","mm::page","page_pool","huge_page"]'
    saw walked '["struct page_pool","#page_pool",0]'
    saw unknown '["No type named pag is on this page",4]'
}

@test "members, bases and pointers link to their types, and Back restores what was open" {
    compile_cxx <<EOF
struct Base { int id; };
typedef struct { short x, y; } point;
struct Peer { Peer *next; };
struct Inner { point corner; };
struct Outer : Base { Inner inner; point path[2][3]; const Peer *peers[2]; $(printf 'long n%d; ' {1..80}) } outer;
Peer peer;
EOF
    layoutdump --format html t.o >page.html
    browse '
        const seen = {}, detail = document.querySelector("main");
        await follow("Outer");
        seen.links = [...detail.querySelectorAll(".rows a")].map(each => each.hash);
        await open("inner");
        await open("base Base");
        detail.scrollTop = 300;
        await follow("point[2][3]");
        seen.followed = [texts("h1")[0], detail.scrollTop, texts("h2").at(-1), texts(".users li")];
        await go(-1);
        seen.back = [texts("h1")[0], detail.scrollTop, texts("details[open] > summary")];
        await go(1);
        seen.forward = texts("h1")[0];
        await follow("Peer");
        seen.pointers = [texts("h2").at(-1), texts(".users li")];
        await follow("Base");
        seen.derived = texts(".users li");
        return seen;'
    saw links '["#Base","#Inner","#point","#Peer"]'
    saw followed '["struct point",0,"Contained in 2 types",["Inner corner","Outer path"]]'
    saw back '["struct Outer",300,["44inner  Inner"]]'
    saw forward '"struct point"'
    saw pointers '["Pointed to by 2 types",["Outer peers","Peer next"]]'
    saw derived '["Outer as a base"]'
}

@test "arms are drawn as alternatives with their own holes, and a proposal keeps its virtual base" {
    compile_cxx <<'EOF'
struct message {
    long id;
    union { struct { char kind; int length; }; short code; long raw; };
    unsigned a_flag_with_a_long_name : 1, level : 2;
} m;
struct Shared { int count; };
struct Loose : virtual Shared { char a; long b; char c; long d; } loose;
struct Tight : virtual Shared { long b, d; char a, c; } tight;
EOF
    layoutdump --format html t.o >page.html
    browse '
        const seen = {};
        await follow("message");
        seen.union = texts(".union > p");
        seen.arms = [...document.querySelectorAll(".arm")].map(arm => [arm.firstChild.textContent, ...titles(arm, ".in-arm")]);
        seen.padding = titles(document, ".map .padding:not(.in-arm)");
        seen.bits = texts(".bit");
        seen.isCut = [...document.querySelectorAll(".bit")].some(bit => bit.scrollWidth > bit.clientWidth);
        seen.list = texts(".row > :last-child").slice(1, 9).map(text => text.split("  ")[0]);
        await follow("Tight");
        const [compiled] = titles(document, ".map .cell").filter(title => title.startsWith("count"));
        await follow("Loose");
        seen.base = [titles(document.querySelectorAll(".map")[1], ".cell").includes(compiled), compiled];
        seen.advice = [texts(".moves li").length, texts(".warnings li").length];
        navigator.clipboard.writeText = async text => seen.copied = text === texts("pre")[0] + "\n";
        document.querySelector("h2 button").click();
        await settle();
        return seen;'
    saw union '["union, bytes 8–15: one of 3"]'
    saw 'arms[0]' '["struct { kind … }","unused in this arm: 3 bytes at 9"]'
    saw 'arms[1:]' '[["or code","unused in this arm: 6 bytes at 10"],["or raw"]]'
    saw padding '["padding: 7 bytes at 17","unused: 5 bits at 16.3"]'
    saw bits '["16.0 a_flag_with_a_long_name:1","16.1 level:2","16.3 5 bits unused"]'
    saw isCut false
    saw list '["union","struct","kind","unused in this arm","length","or code","unused in this arm","or raw"]'
    saw base '[true,"count (Shared): 4 bytes at 28"]'
    saw advice "$(layoutdump --format json --reorder -t Loose t.o | jq -c '.types[0].reorder | [.moves, .warnings] | map(length)')"
    saw copied true
}

@test "a Rust enum's variants are alternatives, each with the discriminant" {
    needs rustc
    cat >t.rs <<'EOF'
#[repr(u8)] pub enum Shape { Empty, Dot(u32) }
#[no_mangle] pub fn is_empty(shape: &Shape) -> bool { matches!(shape, Shape::Empty) }
EOF
    rustc -g --crate-type lib --emit obj t.rs
    layoutdump --format html -t Shape t.o >page.html
    browse 'return {arms: [...document.querySelectorAll(".arm")].map(arm => [arm.firstChild.textContent, ...titles(arm, ".cell")])};'
    saw 'arms[0]' '["Empty = 0","{discriminant}: 1 byte at 0","unused in this arm: 7 bytes at 1"]'
    saw 'arms[1]' '["or Dot = 1","{discriminant}: 1 byte at 0","padding: 3 bytes at 1","__0: 4 bytes at 4"]'
}

@test "a report's page sorts both ways, shows whole captions and fits a narrow window" {
    local name=a_counter_whose_name_is_far_longer_than_any_chart_is_wide_and_has_no_space_to_break_at
    cat "$ROOT/src/render/report.html" - >page.html <<EOF
</head><body style="width: 320px"><div class="charts"><figure><figcaption><b>$name</b></figcaption></figure></div>
<table><thead><tr>$(printf '<th><button>column %d</button></th>' {1..9})</tr></thead>
$(for n in 2 10 1; do echo "<tr><td>row $n</td><td data-number=$n>$n</td></tr>"; done)</table>
EOF
    browse '
        await settle();
        const caption = document.querySelector("figcaption b");
        const sorted = () => (document.querySelectorAll("th button")[1].click(), texts("td[data-number]").join());
        return {orders: [sorted(), sorted()], isCut: caption.scrollWidth > caption.clientWidth,
                overflows: document.body.scrollWidth > document.body.clientWidth};'
    saw orders '["10,2,1","1,2,10"]'
    saw isCut false
    saw overflows false
}
