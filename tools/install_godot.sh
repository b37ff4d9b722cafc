#!/bin/bash
# Installs Godot 4 on Debian as PREFIX/bin/godot; PREFIX is the argument, or /usr/local. Run `apt-get update` first.
# Only Debian sid has Godot 4, so it is unpacked with its libraries into PREFIX/lib/godot, and apt's state is untouched.
set -euo pipefail

prefix=$(realpath -m "${1:-/usr/local}")
home=$prefix/lib/godot
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# shellcheck disable=SC2016  # apt fills in $(REPO_URI)
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
if [ -z "$mirror" ]; then
    echo "apt knows no Debian mirror. This needs Debian, and apt-get update first." >&2
    exit 1
fi

mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/no-sources"
touch "$work/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sources.list"
private=(
    -qq
    -o "Dir::Etc::SourceList=$work/sources.list"
    -o "Dir::Etc::SourceParts=$work/no-sources"
    -o "Dir::State=$work"
    -o "Dir::State::status=$work/status"
    -o "Dir::Cache=$work"
    -o "APT::Sandbox::User=$(id -un)"
)
apt-get "${private[@]}" update --error-on=any
apt-get "${private[@]}" install --yes --download-only --no-install-recommends godot

mkdir -p "$home" "$prefix/bin"
for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$home"
done

libraries=$home/usr/lib/$(uname -m)-linux-gnu
loader=$(echo "$libraries"/ld-linux-*.so.?)
cat >"$prefix/bin/godot" <<END
#!/bin/sh
exec "$loader" --library-path "$libraries:$libraries/pulseaudio" "$home/usr/bin/godot" "\$@"
END
chmod +x "$prefix/bin/godot"
"$prefix/bin/godot" --headless --version
