"""An emulated terminal screen as a picture. Needs the DejaVu fonts, and Noto CJK for Japanese text."""

import subprocess
from functools import cache

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 9, 18, 15, 8
NAMED = {"default": "d0d0d0", "brown": "c4a000", "brightbrown": "fce94f", "brightblack": "777777", "blue": "5c9dff"}


@cache
def font(pattern):
    path = subprocess.run(["fc-match", "--format=%{file}", pattern], capture_output=True, text=True, check=True).stdout
    return ImageFont.truetype(path, FONT_SIZE)


@cache
def glyph(character, bold, italic):
    wide = cell_len(character) > 1
    pattern = "Noto Sans CJK JP" if wide else "DejaVu Sans Mono" + ":bold" * bold + ":oblique" * italic
    mask = Image.new("L", (CELL_WIDTH * 2, CELL_HEIGHT))
    ImageDraw.Draw(mask).text((0, 14), character, fill=255, font=font(pattern), anchor="ls")
    return mask


def colour(name, default):
    name = default if name == "default" else NAMED.get(name, name).removeprefix("bright")
    return f"#{name}" if len(name) == 6 and set(name) <= set("0123456789abcdef") else name


def picture(screen):
    size = (screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, colour(screen.buffer[0][0].bg, "000000"))
    draw = ImageDraw.Draw(image)
    for y in range(screen.lines):
        top, glyphs = MARGIN + y * CELL_HEIGHT, []
        for x in range(screen.columns):
            cell, left = screen.buffer[y][x], MARGIN + x * CELL_WIDTH
            ink, ground = colour(cell.fg, NAMED["default"]), colour(cell.bg, "000000")
            ink, ground = (ground, ink) if cell.reverse else (ink, ground)
            draw.rectangle((left, top, left + CELL_WIDTH - 1, top + CELL_HEIGHT - 1), ground)
            for wanted, offset in ((cell.underscore, 16), (cell.strikethrough, 9)):
                if wanted:
                    draw.line((left, top + offset, left + CELL_WIDTH, top + offset), ink)
            if cell.data.strip():
                glyphs.append((ink, (left, top), glyph(cell.data, cell.bold, cell.italics)))
        for ink, corner, mask in glyphs:
            image.paste(ink, corner, mask)
    return image
