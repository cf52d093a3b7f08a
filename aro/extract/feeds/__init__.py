"""Feeds and sitemaps as data. Nothing here makes a request."""

from aro.extract.feeds.discovery import advertised_feeds, feed_in, find_feed
from aro.extract.feeds.feed import read_feed
from aro.extract.feeds.markdown import feed_markdown

__all__ = ["advertised_feeds", "feed_in", "feed_markdown", "find_feed", "read_feed"]
