"""Takes a screenshot of the built site: python -m tests.browser.screenshot --help."""

import argparse

from tests.browser.driving import opened, settle


def main():
    parser = argparse.ArgumentParser(description="Takes a screenshot of the built site.")
    parser.add_argument("out")
    parser.add_argument("fragment", nargs="?", default="", help="such as lang=ja&step=attn")
    parser.add_argument("--size", default="1366x768")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--full", action="store_true", help="the whole page, not only the window")
    parser.add_argument("--click", nargs="+", action="extend", default=[], metavar="SELECTOR")
    args = parser.parse_args()
    viewport = dict(zip(("width", "height"), map(int, args.size.split("x")), strict=True))
    scheme = "dark" if args.dark else "light"
    with opened(args.fragment, viewport=viewport, color_scheme=scheme) as page:
        for selector in args.click:
            page.click(selector)
            settle(page)
        page.screenshot(path=args.out, full_page=args.full)


if __name__ == "__main__":
    main()
