#!/usr/bin/env bash
# Bundles the app as FOLDER/app.js, and leaves the checkout as it is.
# Usage: build.sh FOLDER
set -euo pipefail

mkdir -p "$1"
cp "$(dirname "$0")"/{package.json,app.jsx} "$1"
cd "$1"
npm install --ignore-scripts --no-audit --no-fund --loglevel=error
node_modules/.bin/esbuild app.jsx --bundle --minify --jsx=automatic --log-level=error --outfile=app.js
