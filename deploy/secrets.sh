#!/bin/sh
# Gives each secret that docker-compose.yml requires a random value in .env. Those that are there already stay.
set -eu
cd "$(dirname "$0")/.."
umask 077
touch .env
chmod 600 .env
[ -z "$(tail -c 1 .env)" ] || echo >> .env
for name in $(grep -o '[A-Z0-9_]*:?' docker-compose.yml | tr -d ':?' | sort -u); do
    grep -q "^$name=." .env || echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')" >> .env
done
