# shellcheck shell=bash
# The Debian packages that Quantscope needs beside GCC 16 and CMake 4.4, and how to get them.
# Sourced by ./run and .ci/run.

BUILD_PACKAGES=(
    ninja-build ccache mold pkg-config
    libcli11-dev libcurl4-openssl-dev libfmt-dev libhwloc-dev libpcre2-dev libssl-dev libtbb-dev
    libmd4c-dev libsqlite3-dev libsqlitecpp-dev libutf8proc-dev libzip-dev nlohmann-json3-dev ca-certificates
    glslc libvulkan-dev mesa-vulkan-drivers vulkan-validationlayers
    qt6-base-dev qt6-charts-dev qt6-svg-dev qt6-qpa-plugins libqt6opengl6-dev libgl-dev fonts-dejavu-core
)

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. If the build fails, install your system's form of: $*" >&2
        return
    fi
    local installed package missing=() as_root=()
    # With the names that packages provide, as newer releases fold one package into another.
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides}\n' |
        sed -n 's/^installed //p' | tr -s ', ' '\n')
    for package in "$@"; do
        grep --quiet --line-regexp --fixed-strings "$package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Some packages are missing. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update --quiet
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --quiet --no-install-recommends "${missing[@]}" </dev/null
}
