"""What the window needs of a Linux system, checked without Qt, which would abort rather than say.

As `python -m playground.ui.system` it prints the command that installs the missing libraries, if there are any.
"""

import ctypes
import os
import shutil
import sys

INSTALLERS = ("apt-get install -y", "dnf install -y", "pacman -S --needed --noconfirm", "zypper install -y")

# Each library's package, for each installer in turn.
ALWAYS = {
    "libEGL.so.1": "libegl1 libglvnd-egl libglvnd Mesa-libEGL1",
    "libGL.so.1": "libgl1 libglvnd-glx libglvnd Mesa-libGL1",
    "libX11.so.6": "libx11-6 libX11 libx11 libX11-6",
    "libdbus-1.so.3": "libdbus-1-3 dbus-libs dbus libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1 fontconfig fontconfig fontconfig",
    "libfreetype.so.6": "libfreetype6 freetype freetype2 libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0 glib2 glib2 libglib-2_0-0",
    "libgthread-2.0.so.0": "libglib2.0-0 glib2 glib2 libgthread-2_0-0",
    "libxkbcommon.so.0": "libxkbcommon0 libxkbcommon libxkbcommon libxkbcommon0",
    "libzstd.so.1": "libzstd1 libzstd zstd libzstd1",
}
FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1 libX11-xcb libx11 libX11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0 xcb-util-cursor xcb-util-cursor libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4 xcb-util-wm xcb-util-wm libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0 xcb-util-image xcb-util-image libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1 xcb-util-keysyms xcb-util-keysyms libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0 libxcb libxcb libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0 xcb-util-renderutil xcb-util-renderutil libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0 libxcb libxcb libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0 libxcb libxcb libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0 libxcb libxcb libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1 libxcb libxcb libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1 xcb-util xcb-util libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0 libxcb libxcb libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1 libxcb libxcb libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0 libxkbcommon-x11 libxkbcommon-x11 libxkbcommon-x11-0",
}
PACKAGES = ALWAYS | FOR_X11


def missing_libraries() -> list[str]:
    if sys.platform != "linux":
        return []
    return [library for library in (PACKAGES if _uses_x11() else ALWAYS) if not _loads(library)]


def install_command(libraries: list[str]) -> str:
    """To be run as root. Empty if nothing is missing, or on a system with an installer that we do not know."""
    for column, installer in enumerate(INSTALLERS):
        if libraries and shutil.which(installer.split()[0]):
            return " ".join([installer, *sorted({PACKAGES[library].split()[column] for library in libraries})])
    return ""


def obstacle() -> str | None:
    """Why no window can open here, if none can."""
    if libraries := missing_libraries():
        message = f"The window needs system libraries that are missing: {', '.join(libraries)}."
        if command := install_command(libraries):
            message += f"\nInstall them with:\n  {'sudo ' if os.geteuid() else ''}{command}"
        return message
    if sys.platform == "linux" and _uses_x11() and not _x11_answers():
        display = os.environ.get("DISPLAY")
        cause = f'The display "{display}" does not answer' if display else "There is no display (DISPLAY is not set)"
        return f"{cause}, so the window cannot open. `playground train` and `playground predict` work without one."
    return None


def _uses_x11() -> bool:
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    return platform.startswith("xcb")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x11_answers() -> bool:
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    # The connection stays open: a bare X server resets when its last client leaves, and would turn Qt away.
    return bool(x11.XOpenDisplay(None))


if __name__ == "__main__" and (needed := install_command(missing_libraries())):
    print(needed)
