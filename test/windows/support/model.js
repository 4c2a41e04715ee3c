// The scripted model, as a program for Windows's Node, since under Wine only Windows's programs share a loopback.
// It reads each file that it is given, and answers with what it got. It prints its address, and its requests at the end.
import { confirming, inTurn, startModelServer } from '../../hosts/support/model-server.js';

const reads = process.argv.slice(2).map((file_path) => ({ tool: 'Read', input: { file_path } }));
const answer = ({ toolResults }) => ({ text: `The files say: ${toolResults[0]}` });
const server = await startModelServer(confirming(inTurn(...reads, answer)));
console.log(server.url);
process.stdin.resume().on('end', async () => {
  await server.close();
  console.log(JSON.stringify(server.requests));
});
