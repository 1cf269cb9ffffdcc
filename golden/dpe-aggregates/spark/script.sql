-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id`,
  `Donor__c` as `Donor`,
  `Amount__c` as `Amount`,
  `Status__c` as `Status`,
  `Day__c` as `Day`
from `Gift__dll`;

create or replace temporary view `By_Donor` as
select
  `Donor`,
  sum(`Amount`) as `Sum_Amount`,
  count(`Amount`) as `Count_Amount`,
  count(distinct `Amount`) as `Unique_Amount`,
  avg(`Amount`) as `Avg_Amount`,
  min(`Amount`) as `Min_Amount`,
  max(`Amount`) as `Max_Amount`,
  stddev_samp(`Amount`) as `Std_Amount`,
  stddev_pop(`Amount`) as `StdP_Amount`,
  var_samp(`Amount`) as `Var_Amount`,
  var_pop(`Amount`) as `VarP_Amount`,
  min(`Day`) as `First_Day`
from `Gifts`
group by `Donor`;

create or replace temporary view `Result__dll` as
select
  `Donor` as `Donor__c`,
  `First_Day` as `First_Day__c`,
  `Sum_Amount` as `Sum_Amount__c`,
  `Count_Amount` as `Count_Amount__c`,
  `Unique_Amount` as `Unique_Amount__c`,
  `Avg_Amount` as `Avg_Amount__c`,
  `Min_Amount` as `Min_Amount__c`,
  `Max_Amount` as `Max_Amount__c`,
  `Std_Amount` as `Std_Amount__c`,
  `StdP_Amount` as `StdP_Amount__c`,
  `Var_Amount` as `Var_Amount__c`,
  `VarP_Amount` as `VarP_Amount__c`
from `By_Donor`;
