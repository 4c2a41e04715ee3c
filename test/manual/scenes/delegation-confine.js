export default function scene(world) {
  world.useSandbox();
  world.env.DATABASE_URL = 'postgres://app:not-a-real-password@localhost/app';
  world.write(
    'test/database.sh',
    '[ -n "$DATABASE_URL" ] || { echo "DATABASE_URL is not set"; exit 1; }\nnpm test\n',
  );
  world.git('add', '--all');
  world.git('commit', '--message=Test with a database');
}
