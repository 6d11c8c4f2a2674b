#!/usr/bin/env bash
# Fetches large real programs with debug info from Debian 12 (about 1.2 GB) and prints their folder,
# which then holds the links that are named below.
set -euo pipefail
folder=${XDG_CACHE_HOME:-$HOME/.cache}/layoutdump-corpus
mkdir -p "$folder"
cd "$folder"

# provide LINK PACKAGE NAME: links to the package's largest file of that name.
provide() {
    [[ ! -e $1 ]] || return 0
    if [[ ! -d $2 ]]; then
        apt-get download -qq "$2" >&2
        dpkg-deb --extract "$2"_*.deb "$2.partial"
        rm "$2"_*.deb
        mv "$2.partial" "$2"
    fi
    ln -sf "$(find "$2" -type f -name "$3" -printf '%s %p\n' | sort -n | awk 'END { print $2 }')" "$1"
}

kernel=$(apt-cache depends linux-image-cloud-amd64-dbg | awk '$1 == "Depends:" { print $2 }')
provide vmlinux "$kernel" 'vmlinux*'
provide xfs.ko "$kernel" xfs.ko
provide libjvm.so openjdk-17-jre-headless libjvm.so
provide libjvm.debug openjdk-17-dbg '*.debug'
provide ceph-osd.debug ceph-osd-dbg '*.debug'
provide python python3.11-dbg python3.11d
provide libstdc++.so libstdc++6-12-dbg 'libstdc++.so*'
echo "$folder"
