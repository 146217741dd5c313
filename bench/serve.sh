# For another script to source. Starts $grind as a durable service in $scratch, sets $url, and removes both at the end.
"$grind" serve --simulation --listen 127.0.0.1:0 --data "$scratch/data" 2>"$scratch/log" &
service=$!
trap 'kill $service; wait $service; rm -rf "$scratch"' EXIT
until url=$(grep -o 'http://[0-9.:]*' "$scratch/log"); do
  kill -0 $service
  sleep 0.1
done
